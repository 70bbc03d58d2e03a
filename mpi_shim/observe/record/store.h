/* Memory that is kept in a file, so that what is stored there outlives any end of the process. */
#ifndef FARSIDE_OBSERVE_STORE_H
#define FARSIDE_OBSERVE_STORE_H

#include <stdbool.h>
#include <stdint.h>

struct fs_store {
    void *memory;
    int64_t limit;
    int descriptor; /* negative if there is no file */
};

/* Makes `bytes` of zeros that can grow to `limit`, in this rank's file of FARSIDE_PROFILE with that
 * suffix. Returns 0 or an errno value. */
int fs_store_open_file(struct fs_store *store, const char *suffix, int64_t bytes, int64_t limit);
/* The same with no file. */
void fs_store_open_memory(struct fs_store *store, int64_t limit);
/* False if there is no room. Memory beyond what was asked for must not be touched. */
bool fs_store_grow(const struct fs_store *store, int64_t bytes);
void fs_store_close(struct fs_store *store);

#endif
