/* Asks MPI for a datatype's constructor and its arguments. */
#include "strided/contents.h"

#include "mpi_shim/loader/library.h"

#include <stdlib.h>

/* A library that has these refuses the older forms for a type that was made with large counts. */
typedef int wide_envelope(MPI_Datatype type, MPI_Count *ints, MPI_Count *addresses,
                          MPI_Count *counts, MPI_Count *types, int *combiner);
typedef int wide_contents(MPI_Datatype type, MPI_Count ints, MPI_Count addresses, MPI_Count counts,
                          MPI_Count types, int *, MPI_Aint *, MPI_Count *, MPI_Datatype *);

struct envelope {
    MPI_Count ints, addresses, counts, types;
    int combiner;
};

static struct envelope envelope_of(MPI_Datatype type)
{
    struct envelope e = {0};
    wide_envelope *const get_wide = FS_OPTIONAL("PMPI_Type_get_envelope_c");
    if (get_wide) {
        get_wide(type, &e.ints, &e.addresses, &e.counts, &e.types, &e.combiner);
        return e;
    }
    int ints, addresses, types;
    PMPI_Type_get_envelope(type, &ints, &addresses, &types, &e.combiner);
    e.ints = ints, e.addresses = addresses, e.types = types;
    return e;
}

bool fs_type_is_predefined(MPI_Datatype type)
{
    const int combiner = envelope_of(type).combiner;
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

MPI_Datatype fs_type_repeated(MPI_Datatype type, int *copies)
{
    const struct envelope e = envelope_of(type);
    MPI_Datatype item = MPI_DATATYPE_NULL;
    if (e.combiner == MPI_COMBINER_CONTIGUOUS && e.counts == 0)
        PMPI_Type_get_contents(type, 1, 0, 1, copies, &(MPI_Aint){0}, &item);
    return item;
}

_Static_assert(sizeof(MPI_Aint) == sizeof(int64_t) && sizeof(MPI_Count) == sizeof(int64_t),
               "MPI fills in the 64-bit values directly");

bool fs_contents_get(struct fs_contents *contents, MPI_Datatype type)
{
    const struct envelope e = envelope_of(type);
    int *narrow = calloc(e.ints + 1, sizeof *narrow);
    int64_t *ints = calloc(e.ints + e.addresses + e.counts + 1, sizeof *ints);
    *contents = (struct fs_contents){
        .combiner = e.combiner, .types = calloc(e.types + 1, sizeof(MPI_Datatype)), .values = ints};
    if (!narrow || !ints || !contents->types) {
        free(narrow);
        return false;
    }
    int64_t *addresses = ints + e.ints, *counts = addresses + e.addresses;
    wide_contents *const get_wide = FS_OPTIONAL("PMPI_Type_get_contents_c");
    if (get_wide)
        get_wide(type, e.ints, e.addresses, e.counts, e.types, narrow, (MPI_Aint *)addresses,
                 (MPI_Count *)counts, contents->types);
    else
        PMPI_Type_get_contents(type, (int)e.ints, (int)e.addresses, (int)e.types, narrow,
                               (MPI_Aint *)addresses, contents->types);
    for (int64_t i = 0; i < e.ints; i++)
        ints[i] = narrow[i];
    free(narrow);

    contents->type_count = e.types;
    contents->next[0] = ints;
    contents->next[1] = addresses;
    contents->next[2] = counts;
    contents->ints = &contents->next[0];
    contents->counts = &contents->next[e.counts ? 2 : 0];
    contents->addresses = &contents->next[e.counts ? 2 : 1];
    return true;
}

void fs_contents_free(struct fs_contents *contents)
{
    for (int64_t i = 0; i < contents->type_count; i++)
        if (!fs_type_is_predefined(contents->types[i]))
            PMPI_Type_free(&contents->types[i]);
    free(contents->types);
    free(contents->values);
}
