/* Locks and signals, as struct fs_sync_ops describes them. */
#ifndef FARSIDE_ENGINE_EPOCH_H
#define FARSIDE_ENGINE_EPOCH_H

#include "mpi_shim/window.h"

bool fs_epoch_lock_is_remote(const struct fs_window *window, int rank);
void fs_epoch_lock(struct fs_window *window, int rank, enum fs_lock_mode mode,
                   const struct fs_transfer *first, bool release);
void fs_epoch_unlock(struct fs_window *window, int rank, enum fs_lock_mode mode);
void fs_epoch_signal(struct fs_window *window, int rank, int counter);
bool fs_epoch_collect(struct fs_window *window, int counter, int count);
int fs_epoch_completers(struct fs_window *window, int peers[FS_MOST_COMPLETERS]);

#endif
