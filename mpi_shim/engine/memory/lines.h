/* The node's cache: copies of other nodes' memory, in lines that all node-mates share.
 *
 * Nobody waits for anybody here. A writer that finds a line busy drops its data, and a reader
 * learns afterwards that a writer has disturbed it. So a mate that has stopped holds nobody up. */
#ifndef FARSIDE_ENGINE_MEMORY_LINES_H
#define FARSIDE_ENGINE_MEMORY_LINES_H

#include "mpi_shim/window.h"
#include "strided/cursor.h"
#include "strided/hash.h"

enum { FS_LINE_BYTES = 16 << 10 };

/* Lines are cut from a member's part of a window, starting at its base. */
struct fs_line_name {
    int32_t peer;
    uint32_t window_id; /* at that peer */
    int64_t index;
};

/* Orders the start of a fetch against the synchronisations of the node's ranks. A line with no
 * stamp may hold anything, and is only good as a guess. */
typedef int64_t fs_stamp;
enum { FS_NO_STAMP = 0 };

/* Uses zeroed memory that the node-mates share. With too little, there is no cache. */
void fs_lines_start(char *memory, int64_t bytes, uint64_t salt);
/* The bytes that the lines can hold together. */
int64_t fs_lines_capacity(void);
/* The same on every rank of the job. */
struct fs_hash fs_line_hash(const void *data, int64_t bytes);
uint64_t fs_line_scramble(struct fs_line_name name);

/* The stamp for a fetch that starts now. */
fs_stamp fs_lines_stamp(void);
/* Returns a stamp that is later than that of every fetch so far. */
fs_stamp fs_lines_advance_stamp(void);

/* A piece is a strip of offsets in a window that has no index, and lies in one line. This gives
 * the longest at the start of a strip, in whole elements. An element that lies in two lines is
 * returned alone, and is never found in the cache. */
struct fs_strip fs_first_piece(struct fs_strip strip, int element_size);

static inline int64_t fs_line_index(const struct fs_strip *piece)
{
    return (int64_t)((uintptr_t)piece->rows.at / FS_LINE_BYTES);
}

/* Packs a piece from a copy of its line. */
void fs_piece_pack(const struct fs_strip *piece, const char *line, char *packed);

/* Whether the cache has a line that was stamped at `oldest` or later. It may change at once. */
bool fs_lines_have(struct fs_line_name name, fs_stamp oldest);
/* Packs a piece from the cache, if its line was stamped at `oldest` or later. Returns false if not,
 * and may then have written anything to `packed`. */
bool fs_lines_read(struct fs_line_name name, const struct fs_strip *piece, fs_stamp oldest,
                   char *packed);
/* Only a whole line may have a stamp. `window` is the window's number on this rank. */
void fs_lines_write(struct fs_line_name name, int window, const struct fs_strip *piece,
                    fs_stamp stamp, const char *packed);

/* A rank announces that it is fetching a line, so that its mates can wait for that. The
 * announcement ends when the line is written with a stamp, or after some milliseconds. */
void fs_lines_announce(struct fs_line_name name, int window);
/* The mate that is fetching it, or -1. */
int fs_lines_fetcher(struct fs_line_name name);

/* Frees the lines that this rank has brought in for a window. */
void fs_lines_drop(int window);

#endif
