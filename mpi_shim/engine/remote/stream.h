/* The message path: one ordered stream to each peer. This is its front, which takes the stream
 * lock, numbers what is issued, and waits. */
#ifndef FARSIDE_ENGINE_REMOTE_STREAM_H
#define FARSIDE_ENGINE_REMOTE_STREAM_H

#include "mpi_shim/engine/remote/exposure.h"
#include "mpi_shim/engine/remote/peer.h"

/* Collective over the job. */
void fs_stream_stop(void);

/* Lets messages name the window. With `wanted`, it is exposed already; see fs_expose_as. */
void fs_stream_expose(struct fs_engine_window *window, const uint32_t *wanted);
/* From now on the poller may read the window's members. */
void fs_stream_publish_members(struct fs_engine_window *window);
void fs_stream_withdraw(struct fs_engine_window *window);

/* Detaches memory from a dynamic window, and returns once no adapter can reach it. */
bool fs_stream_detach(struct fs_window *window, const void *base);

/* `ways` is a set of enum fs_way. */
fs_ticket fs_stream_transfer(struct fs_window *window, const struct fs_transfer *transfer,
                             unsigned ways);
/* A get in batches, whose result is first guessed from the cache. The result's runs must not
 * overlap. */
fs_ticket fs_stream_guess(struct fs_window *window, const struct fs_transfer *get,
                          struct fs_arrival *arrival);
/* Has a member compare a piece of its part with a hash. A flush waits for that. */
void fs_stream_check(struct fs_window *window, int rank, const struct fs_strip *piece,
                     struct fs_hash hash, bool send_now);
/* As in struct fs_backend. */
bool fs_stream_test(int peer, fs_ticket ticket);
void fs_stream_wait(int peer, fs_ticket ticket);
void fs_stream_flush(int peer);
int *fs_stream_unflushed(int *count);
fs_ticket fs_stream_last_ticket(void);

#endif
