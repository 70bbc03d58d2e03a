/* Turns the members' values into columns. */
#include "mpi_shim/members/members.h"

#include <stdlib.h>

int fs_cell_width(const struct fs_member_values *values, enum fs_field field)
{
    const uint64_t range = (uint64_t)values->most[field] - (uint64_t)values->least[field];
    return range ? 8 - __builtin_clzll(range) / 8 : 0;
}

int64_t fs_members_plan(struct fs_members *members, const struct fs_member_values *values,
                        bool try_grids)
{
    int64_t bytes = 0;
    for (int field = 0; field < FS_COLUMNS; field++) {
        struct fs_column *column = &members->column[field];
        *column = (struct fs_column){.least = values->least[field]};
        if (try_grids && fs_values_differ(values, field))
            column->detail = fs_grid_fit(values->each[field], values->count);
        if (!column->detail)
            column->width = fs_cell_width(values, field);
        bytes += (int64_t)column->width * values->count;
    }
    return bytes ? bytes + FS_CELL_PADDING : 0;
}

void fs_members_set_table(struct fs_members *members, const struct fs_member_values *values,
                          char *table, bool fill)
{
    for (int field = 0; field < FS_COLUMNS; field++) {
        struct fs_column *column = &members->column[field];
        if (!column->width)
            continue;
        column->detail = table;
        for (int64_t rank = 0; fill && rank < values->count; rank++)
            fs_cell_write(table + rank * column->width, column->width,
                          (uint64_t)values->each[field][rank] - (uint64_t)column->least);
        table += (int64_t)column->width * values->count;
    }
}

void fs_members_free(struct fs_members *members)
{
    for (int field = 0; field < FS_COLUMNS; field++)
        if (!members->column[field].width)
            free((void *)members->column[field].detail);
}
