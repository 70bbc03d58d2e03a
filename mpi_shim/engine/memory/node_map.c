/* The node's record, which node/sharing.c fills in at start-up. */
#include "mpi_shim/engine/memory/node_map.h"

struct fs_node fs_node;
