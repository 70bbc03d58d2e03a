/* The communication calls. Four of them come with and without a request, and for MPI-4 with large
 * counts too. */
#include "mpi_shim/api/operation.h"

#define OPERATE(...)                      \
    fs_operate(w, &(struct fs_operation){ \
                      .call = call, .rank = rank, .displacement = displacement, __VA_ARGS__})

#define BOTH_FORMS(name, name_with_request, parameters, arguments, ...)                       \
    FS_WINDOW_ENTRY(name, (LIST parameters, MPI_Win win), (LIST arguments, win),              \
                    OPERATE(__VA_ARGS__))                                                     \
    FS_WINDOW_ENTRY(name_with_request, (LIST parameters, MPI_Win win, MPI_Request * request), \
                    (LIST arguments, win, request),                                           \
                    OPERATE(.form = FS_WITH_REQUEST, .request = request, __VA_ARGS__))
#define LIST(...) __VA_ARGS__

/* A buffer as MPI's parameters, as the arguments that pass them on, and as a struct fs_typed. */
#define TAKES(Count, side) void *side, Count side##_count, MPI_Datatype side##_type
#define PASSES(side) side, side##_count, side##_type
#define USES(side) .side = {PASSES(side)}
#define TAKES_TARGET(Count) int rank, MPI_Aint displacement, Count count, MPI_Datatype type
#define PASSES_TARGET rank, displacement, count, type
#define USES_TARGET .target = {NULL, count, type}

#define COUNTED_CALLS(suffix, Count)                                                               \
    BOTH_FORMS(Put##suffix, Rput##suffix, (const TAKES(Count, source), TAKES_TARGET(Count)),       \
               (PASSES(source), PASSES_TARGET), .action = FS_PUT, USES(source), USES_TARGET)       \
    BOTH_FORMS(Get##suffix, Rget##suffix, (TAKES(Count, result), TAKES_TARGET(Count)),             \
               (PASSES(result), PASSES_TARGET), .action = FS_GET, USES(result), USES_TARGET)       \
    BOTH_FORMS(Accumulate##suffix, Raccumulate##suffix,                                            \
               (const TAKES(Count, source), TAKES_TARGET(Count), MPI_Op op),                       \
               (PASSES(source), PASSES_TARGET, op), .action = FS_ACCUMULATE, .op = op,             \
               USES(source), USES_TARGET)                                                          \
    BOTH_FORMS(Get_accumulate##suffix, Rget_accumulate##suffix,                                    \
               (const TAKES(Count, source), TAKES(Count, result), TAKES_TARGET(Count), MPI_Op op), \
               (PASSES(source), PASSES(result), PASSES_TARGET, op), .action = FS_FETCH, .op = op,  \
               USES(source), USES(result), USES_TARGET)

COUNTED_CALLS(, int)
COUNTED_CALLS(_c, MPI_Count)

#define ONE_ELEMENT                                                               \
    .action = FS_FETCH, .source = {source, 1, type}, .result = {result, 1, type}, \
    .target = {NULL, 1, type}

FS_WINDOW_ENTRY(Fetch_and_op,
                (const void *source, void *result, MPI_Datatype type, int rank,
                 MPI_Aint displacement, MPI_Op op, MPI_Win win),
                (source, result, type, rank, displacement, op, win),
                OPERATE(.form = FS_ONE_ELEMENT, .op = op, ONE_ELEMENT))

FS_WINDOW_ENTRY(Compare_and_swap,
                (const void *source, const void *compare, void *result, MPI_Datatype type, int rank,
                 MPI_Aint displacement, MPI_Win win),
                (source, compare, result, type, rank, displacement, win),
                OPERATE(.form = FS_COMPARING, .compare = compare, ONE_ELEMENT))
