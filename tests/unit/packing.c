/* Packs a datatype with MPI_Pack, as the reference for a layout. */
#include "tests/unit/packing.h"

#include "tests/unit/unit.h"

const char *packing_base(void)
{
    static uint64_t noise[2 * PACKING_REACH / sizeof(uint64_t)], state;
    if (!state)
        for (int i = 0; i < COUNT_OF(noise); i++)
            noise[i] = test_random(&state);
    return (char *)noise + PACKING_REACH;
}

void verify_packing(const char *expected, int64_t size, int64_t offset, int count,
                    MPI_Datatype type)
{
    static char packed[PACKING_BYTES];
    int used = 0;
    MPI_Pack(packing_base() + offset, count, type, packed, sizeof packed, &used, MPI_COMM_SELF);
    VERIFY(used == size, "MPI packs %d bytes, not %" PRId64, used, size);
    for (int i = 0; i < used; i++)
        VERIFY(packed[i] == expected[i], "MPI packs another byte %d of %d", i, used);
}
