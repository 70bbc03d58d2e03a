/* What a rank knows of every member of a window. Each field is stored as a column, in the first of
 * these forms that fits:
 *
 *   one value    if all members have the same
 *   a grid       if they follow a block distribution; see grid.h
 *   cells        each member's excess over the least, in as few bytes as hold the largest
 *
 * The cells of all columns make up one table, which node-mates can share. */
#ifndef FARSIDE_MEMBERS_MEMBERS_H
#define FARSIDE_MEMBERS_MEMBERS_H

#include "mpi_shim/members/grid.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

/* Each is defined so that it is mostly the same on all members. */
enum fs_field {
    FS_SIZE,
    FS_PEER_SHIFT, /* the member's peer number less its rank */
    FS_PLACE,      /* its base less the address of its arena; only in a window without epochs */
    FS_UNIT,       /* MPI's displacement unit */
    FS_WINDOW_ID,  /* the window's name on the wire */
    FS_CONTROL,    /* the place of its control block in its arena, or -1 if it is elsewhere */
    FS_UNCHECKED,  /* in a dynamic window, it offers memory that it has not attached too */
    FS_COLUMNS,
    /* Of the rest, members learn only the least and the greatest. */
    FS_FAILED = FS_COLUMNS,
    FS_NODE,           /* the lowest peer that it shares memory with */
    FS_NEEDS_MESSAGES, /* even to be reached by its node-mates */
    FS_IN_STEP,        /* it cannot have its messages held at a gate */
    FS_SYMMETRIC,      /* the place in its arena of the block that all try to have at one place */
    FS_ARENA_TOP,      /* a place beyond all other blocks there */
    FS_FIELDS
};

/* For a field that nobody will read, so that it does not count as a difference. */
#define FS_ANY INT64_MIN

struct fs_column {
    int64_t least;
    const void *detail; /* null for one value, a struct fs_grid, or the cells */
    int width;          /* of a cell, in bytes; 0 in the other forms */
};

struct fs_members {
    struct fs_column column[FS_COLUMNS];
};

/* A cell is read as a whole word, so this many bytes must follow the last. */
enum { FS_CELL_PADDING = sizeof(uint64_t) };

static inline uint64_t fs_cell_read(const void *cell, int width)
{
    uint64_t word;
    memcpy(&word, cell, sizeof word);
    return le64toh(word) & UINT64_MAX >> (64 - 8 * width);
}

static inline void fs_cell_write(void *cell, int width, uint64_t value)
{
    value = htole64(value);
    memcpy(cell, &value, width);
}

static inline int64_t fs_column_at(const struct fs_column *column, int rank)
{
    if (__builtin_expect(!column->detail, true))
        return column->least;
    if (!column->width)
        return fs_grid_at(column->detail, rank);
    const char *cell = (const char *)column->detail + (int64_t)rank * column->width;
    return (int64_t)((uint64_t)column->least + fs_cell_read(cell, column->width));
}

/* The members' fields as they are known while a window is being created. */
struct fs_member_values {
    int count;
    int64_t least[FS_FIELDS], most[FS_FIELDS]; /* both FS_ANY if every member said that */
    int64_t *each[FS_COLUMNS];                 /* by rank, for the fields that differ */
};

static inline bool fs_values_differ(const struct fs_member_values *values, enum fs_field field)
{
    return values->least[field] != values->most[field];
}

/* 0 if the members do not differ in it. */
int fs_cell_width(const struct fs_member_values *values, enum fs_field field);

/* Gives each column its form, and returns the size of the table, which is 0 if none has cells.
 * Without `try_grids`, all that differ have cells. */
int64_t fs_members_plan(struct fs_members *members, const struct fs_member_values *values,
                        bool try_grids);
/* Points the columns at their cells, and with `fill` writes those too. */
void fs_members_set_table(struct fs_members *members, const struct fs_member_values *values,
                          char *table, bool fill);
/* Frees all but the table. */
void fs_members_free(struct fs_members *members);

#endif
