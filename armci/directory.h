/* From a world rank and one of its addresses to the window that holds it. */
#ifndef FARSIDE_ARMCI_DIRECTORY_H
#define FARSIDE_ARMCI_DIRECTORY_H

#include "armci/block_index.h"
#include "armci/group.h"

/* An allocation, as the directory keeps it. The window's `owner` points to it. */
struct fs_listing {
    struct fs_window *window;
    struct fs_group *group;
    /* The rest is the directory's. */
    struct fs_indexed_block *blocks;
    TAILQ_ENTRY(fs_listing) lazy_link;
    uint64_t lazy_serial; /* 0 unless its blocks are indexed on demand */
};

/* The block that was found last for a rank, or for another with the same remainder. */
enum { FS_RECENT_BLOCKS = 256 };
extern struct fs_recent_block {
    _Alignas(64) struct fs_block block;
} fs_recent_blocks[FS_RECENT_BLOCKS] __attribute__((visibility("hidden")));

void fs_directory_start(void);
void fs_directory_stop(void);
void fs_directory_add(struct fs_listing *listing);
void fs_directory_remove(struct fs_listing *listing);

/* The block that holds an address, or an empty one. It is valid until this thread's next call. */
const struct fs_block *fs_directory_find(int proc, uint64_t address);
_Noreturn void fs_refuse_range(const char *call, int proc, uint64_t address, uint64_t bytes)
    __attribute__((cold));

/* The block that holds all of a range, or the end of the job. */
static inline struct fs_block fs_block_of(const char *call, int proc, uint64_t address,
                                          uint64_t bytes)
{
    const struct fs_block *block = &fs_recent_blocks[(unsigned)proc % FS_RECENT_BLOCKS].block;
    if (__builtin_expect(fs_armci.threaded || block->proc != proc ||
                             !fs_block_holds(block, address, bytes),
                         false)) {
        block = fs_directory_find(proc, address);
        if (!fs_block_holds(block, address, bytes))
            fs_refuse_range(call, proc, address, bytes);
    }
    return *block;
}

#endif
