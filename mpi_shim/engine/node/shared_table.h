/* A block that one rank fills and several node-mates read, such as a window's table of members. It
 * lies in its maker's arena, and lasts until the last of them has let go. Any thread may call. */
#ifndef FARSIDE_ENGINE_NODE_SHARED_TABLE_H
#define FARSIDE_ENGINE_NODE_SHARED_TABLE_H

#include <stdint.h>

/* `holders` counts the maker too. Null if the arena has no room. */
char *fs_shared_table_make(int64_t bytes, int holders);
/* For each holder, with the table's address in that process. */
void fs_shared_table_release(char *table);
/* Frees the tables that this rank has made and nobody holds. */
void fs_shared_tables_collect(void);

#endif
