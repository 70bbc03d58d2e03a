/* Translates a datatype once, and caches the result on it as an attribute. */
#include "strided/from_mpi.h"

#include "strided/contents.h"
#include "strided/decode.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Derived types carry their description as an attribute, which MPI deletes with them. Predefined
 * types never go away, and are found faster in an open-addressed table that is never more than
 * half full. Entries are only added, under `decoding`, so readers take no lock. */
enum { SLOTS = 1024 };
static const struct fs_datatype *_Atomic predefined[SLOTS];
static int predefined_count;
static _Atomic int keyval = MPI_KEYVAL_INVALID;
static pthread_mutex_t decoding = PTHREAD_MUTEX_INITIALIZER;

static const struct fs_datatype *_Atomic *slot_for(MPI_Datatype type)
{
    size_t slot = ((uint64_t)(uintptr_t)type * 0x9e3779b97f4a7c15U >> 40) % SLOTS;
    for (const struct fs_datatype *found; (found = predefined[slot]) && found->handle != type;)
        slot = (slot + 1) % SLOTS;
    return &predefined[slot];
}

static const struct fs_datatype *find_predefined(MPI_Datatype type)
{
    const struct fs_datatype *found = *slot_for(type);
    return found && found->handle == type ? found : NULL;
}

static const struct fs_datatype *find(MPI_Datatype type)
{
    const struct fs_datatype *found = find_predefined(type);
    if (found)
        return found;
    int attached = 0;
    if (keyval != MPI_KEYVAL_INVALID)
        PMPI_Type_get_attr(type, keyval, &found, &attached);
    return attached ? found : NULL;
}

static int discard(MPI_Datatype type, int key, void *value, void *extra)
{
    (void)type, (void)key, (void)extra;
    struct fs_datatype *described = value;
    fs_shape_free(&described->shapes[0]);
    fs_shape_free(&described->shapes[1]);
    free(described);
    return MPI_SUCCESS;
}

static struct fs_datatype *describe(MPI_Datatype type)
{
    struct fs_datatype *described = calloc(1, sizeof *described);
    if (!described)
        return NULL;
    struct fs_decoding bytes = {0}, elements = {.whole_elements = true};
    if (!fs_decode(&bytes, type, &described->shapes[0]) ||
        (bytes.has_inner_gap && !fs_decode(&elements, type, &described->shapes[1]))) {
        discard(type, 0, described, NULL);
        return NULL;
    }
    described->handle = type;
    described->predefined = fs_type_is_predefined(type);
    described->element = bytes.element;
    described->extent = fs_type_extent(type);
    described->bytes = &described->shapes[0].layout;
    described->elements = &described->shapes[bytes.element == FS_SHORT_INT].layout;
    return described;
}

static void remember(struct fs_datatype *described)
{
    if (described->predefined && predefined_count < SLOTS / 2) {
        predefined_count++;
        *slot_for(described->handle) = described;
        return;
    }
    if (keyval == MPI_KEYVAL_INVALID) {
        int created;
        PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, discard, &created, NULL);
        keyval = created;
    }
    PMPI_Type_set_attr(described->handle, keyval, described);
}

const struct fs_datatype *fs_datatype_of(MPI_Datatype type)
{
    const struct fs_datatype *found = find(type);
    if (found)
        return found;
    pthread_mutex_lock(&decoding);
    found = find(type);
    if (!found) {
        struct fs_datatype *described = describe(type);
        if (described)
            remember(described);
        found = described;
    }
    pthread_mutex_unlock(&decoding);
    return found;
}

/* ARMCI-MPI makes a contiguous type for nearly every transfer, and frees it at once. Decoding each
 * and attaching the result would take longer than the transfer. But a type that lasts is found
 * faster once that has been done, so it is done now and then. */
__attribute__((noinline)) static const struct fs_datatype *describe_item(MPI_Datatype type,
                                                                         int *copies)
{
    enum { CALLS_PER_DECODING = 251 };
    static _Thread_local unsigned calls;
    MPI_Datatype item =
        ++calls % CALLS_PER_DECODING ? fs_type_repeated(type, copies) : MPI_DATATYPE_NULL;
    if (item != MPI_DATATYPE_NULL) {
        if (find_predefined(item) || fs_type_is_predefined(item))
            return fs_datatype_of(item);
        PMPI_Type_free(&item);
    }
    *copies = 1;
    return fs_datatype_of(type);
}

const struct fs_datatype *fs_datatype_as_copies(MPI_Datatype type, int *copies)
{
    const struct fs_datatype *found = find(type);
    *copies = 1;
    return found ? found : describe_item(type, copies);
}
