/* The MPI libraries whose windows need special care. docs/architecture.md lists their faults. */
#ifndef FARSIDE_NATIVE_LIBRARY_H
#define FARSIDE_NATIVE_LIBRARY_H

#include <mpi.h>
#include <stdbool.h>

#ifdef MPICH_VERSION
enum { FS_ON_MPICH = true };
#else
enum { FS_ON_MPICH = false };
#endif

#if defined OMPI_MAJOR_VERSION && OMPI_MAJOR_VERSION < 5
enum { FS_ON_OPEN_MPI_4 = true };
#else
enum { FS_ON_OPEN_MPI_4 = false };
#endif

#endif
