/* Data that moves between rank 0 and the target: the row of every transfer benchmark.
 *
 * Both sides lay it out alike, as a strided patch or as scattered segments. The ARMCI call that
 * moves it is the benchmark's choice; timing, verification and the floors are here. */
#ifndef BENCHMARKS_TRANSFER_H
#define BENCHMARKS_TRANSFER_H

#include "benchmarks/core/report.h"

#include <armci.h>

typedef enum { PUT, GET, ACC, DIRECTIONS } Direction;

/* Not 1, so that an accumulate has to multiply. */
#define TRANSFER_SCALE 2.0

typedef struct {
    size_t span;  /* the doubles that a verification covers, gaps included */
    size_t bytes; /* the payload */
    int levels, count[MOST_DIMENSIONS], stride[MOST_DIMENSIONS - 1];
    size_t *offsets; /* of `segments` pieces of count[0] bytes; NULL for a patch */
    int segments;

    double *source, *result, *reference; /* private; `source` never changes */
    Block block;

    /* The arguments of the call that is being measured. */
    double *from, *to, scale;
    armci_giov_t vector;
    void (*issue)(void *transfer);
} Transfer;

/* Collective: buffers for layouts that span up to `capacity` doubles. */
void transfer_open(Transfer *transfer, size_t capacity);
void transfer_close(Transfer *transfer);

void transfer_set_contiguous(Transfer *transfer, size_t bytes);
void transfer_set_patch(Transfer *transfer, const Value *shape, const Value *array);
/* Segments in shuffled order, spanning twice their payload. */
void transfer_set_segments(Transfer *transfer, int segments, size_t bytes);

/* Collective. Prepare clears the destination and aims the arguments. Verify checks every double
 * in the span, after the transfer has been made `calls` times. */
void transfer_prepare(Transfer *transfer, Direction direction);
void transfer_verify(Transfer *transfer, Direction direction, long calls);

/* Collective: the verified time of `issue`, up to remote or to local completion. */
Summary transfer_time(Transfer *transfer, Direction direction, void (*issue)(void *transfer));
Summary transfer_time_local(Transfer *transfer, Direction direction, void (*issue)(void *transfer));

/* The floors, as columns: memcpy of the same pieces within rank 0, and one MPI message of the
 * same payload with an empty reply. */
Summary transfer_memcpy_floor(void *transfer, int unused);
Summary transfer_message_floor(void *transfer, int unused);

#define MEMCPY_COLUMN(unit)                             \
    {                                                   \
        "memcpy", unit, FLOOR, transfer_memcpy_floor, 0 \
    }
#define MESSAGE_COLUMN(unit)                              \
    {                                                     \
        "message", unit, FLOOR, transfer_message_floor, 0 \
    }
/* A column for each direction, and the floors. */
#define DIRECTION_COLUMNS(unit, measure)                                      \
    {"put", unit, RESULT, measure, PUT}, {"get", unit, RESULT, measure, GET}, \
        {"acc", unit, RESULT, measure, ACC}, MEMCPY_COLUMN(unit), MESSAGE_COLUMN(unit)

#endif
