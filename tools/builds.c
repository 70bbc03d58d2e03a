/* Finds the launcher's MPI library, and the build for its ABI. */
#include "tools/builds.h"

#include "tools/binary.h"
#include "tools/paths.h"
#include "tools/process.h"
#include "tools/words.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* packaging/other-mpis.mk installs the further builds there. */
static char *other_prefix(enum fs_abi abi)
{
    return text_of("%s/farside/%s", LIBRARY_FOLDER, fs_abi_name[abi]);
}

bool build_exists(enum fs_abi abi)
{
    return abi == FS_BUILT_ABI || find_installed(text_of("%s/include/armci.h", other_prefix(abi)));
}

const char *build_names(void)
{
    const char *names = fs_abi_name[FS_BUILT_ABI];
    for (enum fs_abi abi = 0; abi < FS_ABIS; abi++)
        if (abi != FS_BUILT_ABI && build_exists(abi))
            names = text_of("%s, %s", names, fs_abi_name[abi]);
    return names;
}

char *build_library(enum fs_abi abi, const char *name)
{
    return locate(abi == FS_BUILT_ABI ? text_of("%s/%s", LIBRARY_FOLDER, name)
                                      : text_of("%s/lib/%s", other_prefix(abi), name));
}

char *build_helper(enum fs_abi abi, const char *command)
{
    const char *name = text_of(HELPER_NAME, command);
    return locate(abi == FS_BUILT_ABI ? text_of("%s/%s", HELPER_FOLDER, name)
                                      : text_of("%s/libexec/farside/%s", other_prefix(abi), name));
}

struct launcher {
    enum fs_abi abi; /* of its family; FS_ABIS if there is no launcher that comes with an MPI */
    const char *prefix;
};

static long parent_of(long process)
{
    char line[512] = "";
    FILE *file = fopen(text_of("/proc/%ld/stat", process), "re");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    /* The line is "pid (name) state parent ...", and the name may hold anything. */
    const char *end_of_name = strrchr(line, ')');
    return end_of_name && strlen(end_of_name) > 4 ? strtol(end_of_name + 4, NULL, 10) : 0;
}

/* On every host a rank descends from a program in its MPI's bin folder. */
static struct launcher find_launcher(void)
{
    static const struct {
        const char *start;
        enum fs_abi abi;
    } programs[] = {{"hydra_", FS_ABI_MPICH},
                    {"mpiexec.hydra", FS_ABI_MPICH},
                    {"mpiexec.gforker", FS_ABI_MPICH},
                    {"orte", FS_ABI_OPENMPI},
                    {"prte", FS_ABI_OPENMPI}};
    for (long process = getppid(); process > 0; process = parent_of(process)) {
        const char *path = real_path(text_of("/proc/%ld/exe", process));
        for (size_t i = 0; path && i < COUNT_OF(programs); i++)
            if (strncmp(basename(path), programs[i].start, strlen(programs[i].start)) == 0)
                return (struct launcher){programs[i].abi, folder_of(folder_of(path))};
    }
    return (struct launcher){FS_ABIS, NULL};
}

/* A library of that ABI, in the folders where MPIs and distributions put one; or null. */
static const char *library_under(const char *prefix, enum fs_abi abi)
{
    static const char patterns[] = "/{lib,lib64,lib/release,lib/*-linux-gnu}/libmpi{,ch,_abi}.so.*";
    const char *library = NULL;
    glob_t found;
    if (glob(text_of("%s%s", prefix, patterns), GLOB_BRACE, NULL, &found) != 0)
        return NULL;
    for (size_t i = 0; i < found.gl_pathc && !library; i++)
        if (abi_of_file(found.gl_pathv[i]) == abi)
            library = text_of("%s", found.gl_pathv[i]);
    globfree(&found);
    return library;
}

static struct choice installed(struct choice choice)
{
    if (!build_exists(choice.abi))
        fail(EXIT_MISTAKE, FS_NO_BUILD_FORMAT, fs_abi_title[choice.abi],
             choice.library ? choice.library : "--mpi", FS_BUILT_TITLE);
    const char *own = real_path(FS_BUILT_LIBRARY);
    const char *chosen = choice.library ? real_path(choice.library) : NULL;
    if (own && chosen && strcmp(own, chosen) == 0)
        choice.library = NULL;
    return choice;
}

static struct choice named_by(const char *option, struct launcher launcher)
{
    for (enum fs_abi abi = 0; abi < FS_ABIS; abi++)
        if (is_word(option, fs_abi_name[abi]))
            return (struct choice){abi,
                                   launcher.prefix ? library_under(launcher.prefix, abi) : NULL};
    const char *path = real_path(option);
    const enum fs_abi abi = path ? abi_of_file(path) : FS_ABIS;
    if (abi == FS_ABIS)
        fail(EXIT_MISTAKE, "--mpi: '%s' is neither a shared MPI library nor an installed ABI (%s)",
             option, build_names());
    return (struct choice){abi, path};
}

struct choice choose_mpi(const char *option)
{
    const struct launcher launcher = find_launcher();
    if (option)
        return installed(named_by(option, launcher));
    if (!launcher.prefix || FS_BUILT_ABI == FS_ABI_OTHER)
        return (struct choice){FS_BUILT_ABI, NULL};
    const char *own = library_under(launcher.prefix, launcher.abi);
    const char *standard = library_under(launcher.prefix, FS_ABI_STANDARD);
    if (standard && build_exists(FS_ABI_STANDARD) &&
        (FS_BUILT_ABI == FS_ABI_STANDARD || !own || !build_exists(launcher.abi)))
        return installed((struct choice){FS_ABI_STANDARD, standard});
    /* A launcher that was installed by itself may serve any library. */
    if (!own && !build_exists(launcher.abi))
        return (struct choice){FS_BUILT_ABI, NULL};
    return installed((struct choice){launcher.abi, own});
}
