# shellcheck shell=bash
# What `scripts/test --matrix` sets up under build/matrix, for the tests in tests/matrix.

readonly matrix=$PWD/build/matrix

# environment NAME PACKAGE...: from conda-forge, unless it is there already.
environment() {
    [[ -d $matrix/$1/conda-meta ]] ||
        micromamba create --quiet --yes --prefix "$matrix/$1" --channel conda-forge "${@:2}"
}

fetch_libraries() {
    environment mpich mpich=5 mpi4py && environment openmpi openmpi=5 mpi4py &&
        environment mvapich mvapich && environment impi impi_rt && environment nwchem nwchem &&
        fetch_ucx
}

# The oldest that Farside supports would bring all of CUDA, and runs on Debian's libraries as well.
fetch_ucx() {
    environment ucx-oldest --no-deps ucx=1.13 && environment ucx-1.18 ucx=1.18 &&
        environment ucx-newest ucx
}

build_for_every_abi() {
    MPICH_CC=${MPICH_CC:-gcc} build build/matrix/build CC=mpicc.mpich --enable-werror \
        --with-other-mpis="mpicc.openmpi,$matrix/mpich/bin/mpicc_abi" &&
        make -s -C "$matrix/build" -j "$(nproc)" tests
}

# Debian cannot install MPI for two architectures, so apt gets a state of its own, and only downloads.
fetch_arm_sysroot() {
    local state=$matrix/arm-apt root=$matrix/arm-sysroot package link
    [[ -e $root/complete ]] && return
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o Debug::NoLocking=1)
    mkdir -p "$state"/{lists,archives}/partial "$root" && : >"$state/status" || return
    "${apt[@]}" update || say "apt-get update failed for some repository; trying the others"
    "${apt[@]}" install -y --download-only --no-install-recommends libmpich12 libhwloc-dev \
        libucx-dev libjansson-dev libxxhash-dev check libc6-dev || return
    # Its dependencies are compilers.
    (cd "$state/archives" && "${apt[@]}" download libmpich-dev) || return
    for package in "$state"/archives/*.deb; do
        dpkg-deb -x "$package" "$root" || return
    done
    find "$root" -lname '/*' | while read -r link; do
        ln -sfn "$root$(readlink "$link")" "$link"
    done
    touch "$root/complete"
}

build_for_arm() {
    local root=$matrix/arm-sysroot triplet=aarch64-linux-gnu
    local flags=("--sysroot=$root" "-I$root/usr/include/$triplet/mpich" "-L$root/usr/lib/$triplet"
        "-Wl,-rpath-link,$root/usr/lib/$triplet:$root/lib/$triplet")
    PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/$triplet/pkgconfig \
        build build/matrix/arm-build --build=x86_64-linux-gnu --host=$triplet --enable-werror \
        --disable-static CC="$triplet-gcc ${flags[*]}" LIBS=-lmpich &&
        make -s -C "$matrix/arm-build" -j "$(nproc)" tests/unit/unit examples/strided_put &&
        "$triplet-gcc" "${flags[@]}" examples/mpi_rma.c -lmpich -o "$matrix/arm-build/mpi_rma"
}
