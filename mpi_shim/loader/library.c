/* Finds MPI among the loaded objects. Nothing here calls it, or depends on its header. */
#include "mpi_shim/loader/library.h"

#include "mpi_shim/loader/notice.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

struct search {
    int skip;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    if (!strstr(basename(object->dlpi_name), "mpi") || search->skip-- > 0)
        return 0;
    return snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
}

/* Looks `name` up in each loaded object with "mpi" in its file name, one a call, starting at
 * `*position` = 0. Returns null after the last. The loader allows no dlopen during its own walk. */
static void *next_definition(const char *name, int *position)
{
    for (;;) {
        struct search search = {.skip = (*position)++};
        if (!dl_iterate_phdr(copy_path, &search))
            return NULL;
        void *handle = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
        void *symbol = handle ? dlsym(handle, name) : NULL;
        if (symbol)
            return symbol;
    }
}

static bool defines(void *handle, const char *symbol) { return dlsym(handle, symbol); }

/* The handle is never closed, so that the library outlives our pointers into it. */
static struct fs_mpi library_holding(const void *symbol)
{
    Dl_info info;
    void *handle =
        symbol && dladdr(symbol, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return (struct fs_mpi){0};
    return (struct fs_mpi){handle, info.dli_fname, fs_abi_of(info.dli_fname, defines, handle)};
}

struct fs_mpi fs_mpi_find(void)
{
    const struct fs_mpi global = library_holding(dlsym(RTLD_DEFAULT, FS_MARK_OF_MPI));
    return global.handle ? global : library_holding(next_definition(FS_MARK_OF_MPI, &(int){0}));
}

static struct fs_mpi load_default(void)
{
    /* By its bare name first, so that LD_LIBRARY_PATH counts as it would for a linked library. */
    if (!dlopen(basename(FS_BUILT_LIBRARY), RTLD_LAZY | RTLD_GLOBAL) &&
        !dlopen(FS_BUILT_LIBRARY, RTLD_LAZY | RTLD_GLOBAL))
        fs_loader_fail("the program has no MPI library, and Farside cannot load its own (%s); add "
                       "that MPI's folder to LD_LIBRARY_PATH",
                       dlerror());
    return fs_mpi_find();
}

/* The ABIs' handles differ in size and meaning, so not even the rank could be asked for. */
static void refuse_other_abi(struct fs_mpi mpi)
{
    Dl_info self;
    if (mpi.handle && mpi.abi != FS_BUILT_ABI && dladdr((void *)refuse_other_abi, &self))
        fs_loader_fail(
            "%s was built for %s, but the program uses %s (%s); link Farside's build for "
            "that MPI, which pkg-config knows as farside-armci-%s and farside-shim-%s",
            self.dli_fname, fs_abi_title[FS_BUILT_ABI], fs_abi_title[mpi.abi], mpi.path,
            fs_abi_name[mpi.abi], fs_abi_name[mpi.abi]);
}

struct fs_mpi fs_mpi_require(void)
{
    /* Threads that race here find the same library. A lock could deadlock with the loader's own. */
    static void *_Atomic handle;
    static const char *_Atomic path;
    if (handle)
        return (struct fs_mpi){handle, path, FS_BUILT_ABI};
    struct fs_mpi mpi = fs_mpi_find();
    if (!mpi.handle)
        mpi = load_default();
    refuse_other_abi(mpi);
    /* A build for Open MPI brings that library along, perhaps ahead of the program's. */
    int position = 0;
    if (mpi.abi != FS_ABI_STANDARD)
        for (void *mark; (mark = next_definition(FS_MARK_OF_MPI, &position));)
            refuse_other_abi(library_holding(mark));
    path = mpi.path;
    handle = mpi.handle;
    return mpi;
}

void *fs_mpi_symbol(struct fs_mpi mpi, const char *name)
{
    void *symbol = mpi.handle ? dlsym(mpi.handle, name) : NULL;
    return symbol ? symbol : next_definition(name, &(int){0});
}
