/* The part of the message path's front that MPI's epochs use. */
#ifndef FARSIDE_ENGINE_REMOTE_STREAM_SYNC_H
#define FARSIDE_ENGINE_REMOTE_STREAM_SYNC_H

#include "mpi_shim/engine/memory/engine_window.h"

/* As in struct fs_sync_ops. `ways` is a set of enum fs_way, for the first transfer. */
void fs_stream_lock(struct fs_window *window, int rank, enum fs_lock_mode mode,
                    const struct fs_transfer *first, unsigned ways, bool release);
void fs_stream_unlock(struct fs_window *window, int rank, enum fs_lock_mode mode);
void fs_stream_signal(struct fs_window *window, int rank, int counter);
void fs_stream_follow_post(struct fs_window *window, int rank);
/* Takes `count` of the posts that have come from a member by message, if there are so many. */
bool fs_stream_collect_posts(struct fs_engine_window *window, int rank, int count);

/* These open the caller's gates: one of an origin's for a post, and everyone's for a fence. */
void fs_stream_post(struct fs_engine_window *window, int rank);
void fs_stream_pass_fence(struct fs_engine_window *window);

#endif
