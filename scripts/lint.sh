# shellcheck shell=bash
# The lint checks of scripts/test. Each is a function that fails if it has findings.

readonly source_folders=(armci benchmarks examples mpi_shim packaging scripts strided tests tools .ci)

named() { find "${source_folders[@]}" -type f -name "$1" | sort; }

# Scripts have no suffix, and are known by their first line.
run_by() {
    find "${source_folders[@]}" -type f -perm -u+x -exec \
        awk -v program="$1" 'FNR == 1 && $0 ~ "^#!.*" program "$" { print FILENAME }' {} + | sort
}

lint_clang_format() { named '*.[ch]' | xargs clang-format --dry-run --Werror; }

lint_includes() { scripts/check-includes; }

lint_shellcheck() { (named '*.sh' && run_by sh) | xargs shellcheck; }

lint_flake8() { (named '*.py' && run_by python3) | xargs flake8; }

# Each of these folders is the root of its own imports. Spack's recipe imports Spack.
lint_mypy() {
    local root status=0
    for root in benchmarks scripts tests; do
        (named '*.py' && run_by python3) | grep "^$root/" | MYPYPATH=$root xargs \
            mypy --strict --explicit-package-bases --scripts-are-modules \
            --cache-dir "build/mypy-$root" || status=1
    done
    return "$status"
}

# lint_clang_tidy BUILD MPICC
lint_clang_tidy() {
    local word words flags=(-std=gnu11 -D_GNU_SOURCE -fopenmp-simd -I. -Iarmci/include "-I$1")
    read -ra words < <("$2" -show)
    for word in "${words[@]}"; do
        [[ $word == -I* ]] && flags+=(-isystem "${word#-I}")
    done
    named '*.c' | xargs -P "$(nproc)" -I FILE clang-tidy --quiet FILE -- "${flags[@]}" 2>&1 |
        sed '/^[0-9]* warnings\? generated\.$/d'
}
