/* The record by which a debug build checks the order of locks. */
#include "mpi_shim/runtime/lock_order.h"

_Thread_local unsigned fs_locks_held;
