/* Bands and rows for peers are both a power of two wide, so a row lies within one band. */
#include "tools/report/heat_map.h"

void heat_map_add(struct heat_map *map, const struct fs_profile_header *figures)
{
    map->ranks = figures->label.ranks;
    map->ranks_per_band = figures->peers_per_row;
    while ((map->ranks - 1) / map->ranks_per_band >= MOST_BANDS)
        map->ranks_per_band *= 2;
    map->bands = (map->ranks - 1) / map->ranks_per_band + 1;

    struct fs_sum *cells = map->cells[figures->label.rank / map->ranks_per_band];
    for (int row = 0; row < fs_peer_row_count(figures); row++)
        fs_sum_add(&cells[row * figures->peers_per_row / map->ranks_per_band],
                   fs_peer_rows(figures)[row].tally);
}
