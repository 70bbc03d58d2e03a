/* A layout beside its naive twin: the offset of each of its bytes, in order. */
#ifndef FARSIDE_TESTS_PATTERN_H
#define FARSIDE_TESTS_PATTERN_H

#include "strided/layout.h"

/* Every offset lies within PATTERN_REACH of the base, on either side. */
enum { PATTERN_BYTES = 8192, PATTERN_RUNS = 12, PATTERN_REACH = 1 << 15 };

struct pattern {
    struct fs_layout layout;
    fs_offset offsets[PATTERN_RUNS], lengths[PATTERN_RUNS];
    int size;
    int64_t byte[PATTERN_BYTES];
};

/* The next two change the twin alone. */
void pattern_add_run(struct pattern *pattern, int64_t offset, int64_t length);
void pattern_repeat(struct pattern *pattern, int count, int64_t stride);

/* Any leaf under up to 7 levels, in runs of whole `unit`s that may overlap or descend. */
void pattern_random(struct pattern *pattern, int unit);

/* Fails unless walking `layout` a byte at a time gives the twin, and its size and bounds agree. */
void pattern_verify(const struct pattern *pattern, const struct fs_layout *layout);

#endif
