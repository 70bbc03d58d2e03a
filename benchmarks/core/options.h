/* Command-line options. A benchmark takes those for which it gives a default. */
#ifndef BENCHMARKS_OPTIONS_H
#define BENCHMARKS_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    OPTION_SHAPES,
    OPTION_ARRAY,
    OPTION_SIZES,
    OPTION_SEGMENTS,
    OPTION_BURST,
    OPTION_LIVE,
    OPTION_TILES,
    OPTION_GRID,
    OPTION_MILLISECONDS,
    OPTION_SAMPLES,
    OPTION_ITERATIONS,
    OPTION_FORMAT,
    OPTIONS
} Option;

enum { ITERATIONS_AUTO };
enum { FORMAT_TABLE, FORMAT_CSV };
enum { PLANES, ROWS, COLUMNS, MOST_DIMENSIONS };

/* The defaults of a benchmark that times batches of calls. */
#define BATCH_DEFAULTS [OPTION_SAMPLES] = "9", [OPTION_ITERATIONS] = "auto"

typedef struct {
    long number; /* a count, a size in bytes, a shape's elements, or a word's place in its list */
    int dimensions;
    int extent[MOST_DIMENSIONS]; /* a 2-D shape has one plane */
    char label[40];
} Value;

/* Collective. `arguments[0]` is the benchmark's name. Returns false if help was asked for. */
bool options_parse(const char *const defaults[OPTIONS], int count, char **arguments);
void options_describe(const char *const defaults[OPTIONS]);

/* An option's values. The list ends with one that has no dimensions. */
const Value *option_values(Option option);
long option_number(Option option);
long option_largest(Option option);

/* Compares, ignoring letter case and spaces around `typed`. */
bool option_word_is(const char *typed, const char *word);

#endif
