/* What the MPI header fixes when Farside is compiled: the family of libraries that share its binary
 * interface. This is the only file of the libraries that tests a vendor's macro. How the loaded
 * library behaves is found at run time, in quirks.h. */
#ifndef FARSIDE_RUNTIME_ABI_H
#define FARSIDE_RUNTIME_ABI_H

#include <mpi.h>

enum fs_family { FS_MPICH, FS_OPEN_MPI };

#ifdef OPEN_MPI

#define FS_FAMILY FS_OPEN_MPI
#define FS_FAMILY_NAME "Open MPI"
#define FS_OTHER_FAMILY_NAME "MPICH"
#define FS_OTHER_FAMILY_LIBRARIES "libmpich.so.12", "libmpi.so.12"
/* Add this to a predefined attribute's key in C to get its key in Fortran. */
enum { FS_FORTRAN_KEY_OFFSET = 0 };
#define FS_PROFILED_F08(name) pmpi_##name##_f08_

#else

#define FS_FAMILY FS_MPICH
#define FS_FAMILY_NAME "MPICH"
#define FS_OTHER_FAMILY_NAME "Open MPI"
#define FS_OTHER_FAMILY_LIBRARIES "libmpi.so.40"
enum { FS_FORTRAN_KEY_OFFSET = 1 };
#define FS_PROFILED_F08(name) pmpir_##name##_f08_

#endif

#endif
