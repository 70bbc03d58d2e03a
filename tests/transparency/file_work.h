/* MPI-IO as a program with no threads does it, for use while a progress thread runs. */
#ifndef FARSIDE_TESTS_FILE_WORK_H
#define FARSIDE_TESTS_FILE_WORK_H

#include <mpi.h>

/* Collective. The file goes when it is closed. */
MPI_File file_open(MPI_Comm comm);
/* Collective: non-blocking and collective writes, each read back. */
void file_work(void);

#endif
