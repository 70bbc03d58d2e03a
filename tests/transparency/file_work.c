/* MPI-IO that runs beside one-sided traffic. */
#include "tests/transparency/file_work.h"

#include "tests/harness/harness.h"

#include <stdlib.h>
#include <unistd.h>

enum { LONGS = 4096, ROUNDS = 1500 };

MPI_File file_open(MPI_Comm comm)
{
    char path[] = "/tmp/farside-test-XXXXXX";
    int rank;
    MPI_Comm_rank(comm, &rank);
    if (rank == 0)
        EXPECT_EQ(close(mkstemp(path)), 0);
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, comm);
    MPI_File file;
    const int mode = MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    EXPECT_EQ(MPI_File_open(comm, path, mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    return file;
}

void file_work(void)
{
    static long written[LONGS], read[LONGS];
    MPI_File own = file_open(MPI_COMM_SELF), common = file_open(MPI_COMM_WORLD);
    const MPI_Offset place = test_rank * (MPI_Offset)sizeof written;
    for (long round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        written[LONGS - 1] = round;
        MPI_File_iwrite_at(own, 0, written, LONGS, MPI_LONG, &request);
        if (round % 2)
            usleep(100);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_File_read_at(own, 0, read, LONGS, MPI_LONG, MPI_STATUS_IGNORE);
        EXPECT_EQ(read[LONGS - 1], round);
        if (round % 50 == 0) {
            MPI_File_write_at_all(common, place, written, LONGS, MPI_LONG, MPI_STATUS_IGNORE);
            MPI_File_read_at_all(common, place, read, LONGS, MPI_LONG, MPI_STATUS_IGNORE);
            EXPECT_EQ(read[LONGS - 1], round);
        }
    }
    MPI_File_close(&common);
    MPI_File_close(&own);
}
