/* The collectives by which the members of a new window tell each other their fields.
 *
 * One reduction finds each field's least and greatest value. Only the fields in which those differ
 * are then gathered. A small window instead gathers everything at once, since that costs no more
 * than the reduction. */
#ifndef FARSIDE_MEMBERS_EXCHANGE_H
#define FARSIDE_MEMBERS_EXCHANGE_H

#include "mpi_shim/members/members.h"
#include "mpi_shim/runtime/progress/progress.h"

struct fs_exchange {
    MPI_Comm comm;
    int rank;
    bool is_small;
    struct fs_awaited awaited;
    int64_t own[FS_FIELDS];
    struct fs_member_values values;
};

/* Sets every field of `own` to FS_ANY, except FS_PEER_SHIFT. */
struct fs_exchange fs_exchange_begin(MPI_Comm comm, int window_number);
/* Collective. Sets `least` and `most`. A window that is not small may change `own` and repeat it.
 */
void fs_exchange_reduce(struct fs_exchange *exchange);
/* Collective, after that. Sets `each`. */
void fs_exchange_gather(struct fs_exchange *exchange);
/* Collective. Returns a word from every member, which the caller frees. */
int64_t *fs_exchange_words(const struct fs_exchange *exchange, int64_t own);
void fs_exchange_end(struct fs_exchange *exchange);

#endif
