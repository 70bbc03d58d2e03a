/* Looks through a program and its libraries for an MPI, an ARMCI, and calls that make windows. */
#include "tools/inspect.h"

#include "tools/binary.h"
#include "tools/builds.h"
#include "tools/process.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

/* It has every text that it looks for. */
static bool is_farside_command(const struct binary *file)
{
    return binary_has_text(file, "usage: [mpiexec ...] farside [");
}

/* A stripped program still has these keys of MPICH's and of Open MPI's messages. */
static bool has_mpi_inside(const struct binary *program)
{
    return !binary_imports(program, "mpi_init") && !is_farside_command(program) &&
           (binary_defines(program, FS_MARK_OF_MPI) ||
            binary_has_text(program, "**mpi_comm_rank") ||
            binary_has_text(program, "mpi_init: already finalized"));
}

static bool gains_privileges(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 &&
           (((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
            ((file.st_mode & S_ISGID) && file.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

const char *obstacle_in(const char *path)
{
    struct binary program;
    if (!binary_open(&program, path))
        return NULL;
    const char *obstacle = NULL;
    if (!binary_is_for_this_processor(&program))
        obstacle = "it is for another processor than this Farside";
    else if (!binary_is_dynamic(&program) && !strstr(basename(path), "ld-linux"))
        obstacle = "it is linked statically; link it to MPI's shared library";
    else if (has_mpi_inside(&program))
        obstacle = "its MPI is linked statically; link it to MPI's shared library";
    else if (gains_privileges(path))
        obstacle = "it gains privileges, so the loader preloads nothing; link it to the shim";
    binary_close(&program);
    return obstacle;
}

enum armci { NO_ARMCI, FARSIDE, ARMCI_MPI, COMEX };

/* Each is the first of its kind in the loader's order. */
struct findings {
    const char *mpi, *shim, *armci_file, *makes_windows, *missing;
    enum fs_abi abi;
    enum armci armci;
};

/* By the names of their settings and messages. Farside reads ARMCI-MPI's too, so it goes first. */
static enum armci armci_inside(const struct binary *file)
{
    if (is_farside_command(file))
        return NO_ARMCI;
    if (binary_has_text(file, "called before ARMCI_Init or after ARMCI_Finalize"))
        return FARSIDE;
    if (binary_has_text(file, "FARSIDE_BACKEND"))
        return NO_ARMCI;
    if (binary_has_text(file, "ARMCI_STRIDED_METHOD"))
        return ARMCI_MPI;
    return binary_defines(file, "comex_init") || binary_has_text(file, "comex_init") ? COMEX
                                                                                     : NO_ARMCI;
}

static void examine(const char *path, struct findings *found)
{
    struct binary file;
    const enum fs_abi abi = abi_of_file(path);
    if (abi != FS_ABIS && !found->mpi)
        found->mpi = path, found->abi = abi;
    /* MPI's own bindings refer to every call. */
    if (strncmp(basename(path), "libmpi", strlen("libmpi")) == 0)
        return;
    if (!binary_open(&file, path))
        return;
    if (!found->shim && binary_defines(&file, "farside_shared_runtime"))
        found->shim = path;
    if (!found->armci && (found->armci = armci_inside(&file)))
        found->armci_file = path;
    if (!found->makes_windows && !binary_has_text(&file, "FARSIDE_BACKEND") &&
        (binary_imports(&file, "mpi_win_create") || binary_imports(&file, "mpi_win_allocate")))
        found->makes_windows = path;
    binary_close(&file);
}

/* ldd's lines are "name => path (address)" or "name => not found". */
static void examine_libraries(const char *program, struct findings *found)
{
    int ends[2];
    pid_t child;
    posix_spawn_file_actions_t actions;
    char *words[] = {"ldd", real_path(program), NULL};
    if (pipe(ends) != 0)
        fail(EXIT_FAILURE, "cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int error = posix_spawnp(&child, *words, &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *listing = fdopen(ends[0], "r");
    if (error || !listing)
        fail(EXIT_FAILURE, "cannot run ldd: %s", strerror(error ? error : errno));
    for (char line[8192]; fgets(line, sizeof line, listing);) {
        const char *name = line + strspn(line, "\t "), *arrow = strstr(name, " => ");
        const char *path = arrow ? arrow + strlen(" => ") : name, *end = strrchr(path, '(');
        if (end && end > path)
            examine(text_of("%.*s", (int)(end - 1 - path), path), found);
        else if (arrow && !found->missing)
            found->missing = text_of("%.*s", (int)(arrow - name), name);
    }
    fclose(listing);
    waitpid(child, NULL, 0);
}

struct verdict {
    bool served;
    const char *text;
};

static struct verdict judge(const char *obstacle, const struct findings *found)
{
    if (found->missing)
        return (struct verdict){false, text_of("it cannot start: the loader does not find %s; add "
                                               "its folder to LD_LIBRARY_PATH",
                                               found->missing)};
    if (found->armci == FARSIDE || found->shim)
        return (struct verdict){true, "it is linked to Farside, and does not need `farside run`"};
    if (obstacle)
        return (struct verdict){false, text_of("Farside can do nothing: %s", obstacle)};
    if (found->armci == COMEX && !found->makes_windows)
        return (struct verdict){false, "Farside can do nothing: ComEx makes no MPI windows; build "
                                       "the program on libarmci, as global-arrays.md describes"};
    if (!found->mpi)
        return (struct verdict){true,
                                text_of("it starts with no MPI; `farside run` serves one that "
                                        "it loads or starts later, of these ABIs: %s",
                                        build_names())};
    if (!build_exists(found->abi))
        return (struct verdict){false, text_of(FS_NO_BUILD_FORMAT, fs_abi_title[found->abi],
                                               found->mpi, FS_BUILT_TITLE)};
    if (!found->makes_windows)
        return (struct verdict){false, "Farside can do nothing: it makes no MPI windows, unless in "
                                       "a library that it loads later"};
    return (struct verdict){true, text_of("`farside run` serves its windows, with %s",
                                          build_library(found->abi, "libfarside_shim.so"))};
}

int describe_program(const char *name)
{
    static const char *const armcis[] = {"", "Farside", "ARMCI-MPI", "ComEx"};
    const char *path = find_program(name);
    struct stat status;
    if (!path || stat(path, &status) != 0)
        fail(EXIT_NOT_FOUND, "there is no program called %s", name);
    if (!S_ISREG(status.st_mode) || access(path, R_OK) != 0)
        fail(EXIT_CANNOT_RUN, "%s is not a file that can be read", path);
    struct findings found = {0};
    struct binary program;
    examine(path, &found);
    if (binary_open(&program, path)) {
        if (binary_is_dynamic(&program) && binary_is_for_this_processor(&program))
            examine_libraries(path, &found);
        binary_close(&program);
    }
    const struct verdict verdict = judge(obstacle_in(path), &found);
    printf("program: %s\n", path);
    printf("MPI library: %s\n",
           found.mpi ? text_of("%s (ABI: %s)", found.mpi, fs_abi_name[found.abi]) : "none seen");
    printf("ARMCI: %s\n",
           found.armci ? text_of("%s, in %s", armcis[found.armci], found.armci_file) : "none seen");
    printf("makes MPI windows: %s\n",
           found.makes_windows ? text_of("yes, in %s", found.makes_windows) : "not seen");
    printf("verdict: %s\n", verdict.text);
    return verdict.served ? EXIT_SUCCESS : EXIT_FAILURE;
}
