/* Tells an MPI library's ABI. configure.ac does the same from mpi.h. */
#include "mpi_shim/loader/abi_kind.h"

#include <string.h>

const char *const fs_abi_name[] = {"mpich", "openmpi", "standard", "other"};
const char *const fs_abi_title[] = {"MPICH", "Open MPI", "MPI's standard ABI", "another MPI"};

enum fs_abi fs_abi_of(const char *path, bool (*defines)(void *library, const char *symbol),
                      void *library)
{
    /* The standard fixes this name. Such a library may be a layer over one of the others. */
    if (strstr(basename(path), "libmpi_abi"))
        return FS_ABI_STANDARD;
    /* Each family's mpi.h has programs refer to these, so they cannot go away. */
    if (defines(library, "ompi_mpi_comm_world"))
        return FS_ABI_OPENMPI;
    return defines(library, "MPIR_Dup_fn") ? FS_ABI_MPICH : FS_ABI_OTHER;
}
