/* Parses, checks and describes the options. */
#include "benchmarks/core/options.h"

#include "benchmarks/core/job.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* ARMCI takes lengths and strides as int. */
enum { MOST_BYTES = 1 << 30, MOST_COUNT = 1 << 30, HELP = 'h' };

#define SPACES " \t\n"

typedef struct {
    const char *placeholder;
    const char *expected;
    bool (*parse)(const char *text, Value *value);
} Syntax;

typedef struct {
    const char *name;
    const Syntax *syntax;
    bool list;
    const char *help;
} Definition;

bool option_word_is(const char *typed, const char *word)
{
    typed += strspn(typed, SPACES);
    if (strncasecmp(typed, word, strlen(word)) != 0)
        return false;
    typed += strlen(word);
    return typed[strspn(typed, SPACES)] == '\0';
}

/* Returns the text after a number from 1 to MOST_COUNT and its spaces, or NULL. */
static const char *read_count(const char *text, long *count)
{
    char *end;
    *count = strtol(text, &end, 10);
    return *count >= 1 && *count <= MOST_COUNT ? end + strspn(end, SPACES) : NULL;
}

static bool parse_count(const char *text, Value *value)
{
    const char *rest = read_count(text, &value->number);
    snprintf(value->label, sizeof value->label, "%ld", value->number);
    return rest && !*rest;
}

static bool parse_iterations(const char *text, Value *value)
{
    value->number = ITERATIONS_AUTO;
    return option_word_is(text, "auto") || parse_count(text, value);
}

static bool parse_format(const char *text, Value *value)
{
    value->number = option_word_is(text, "csv") ? FORMAT_CSV : FORMAT_TABLE;
    return value->number == FORMAT_CSV || option_word_is(text, "table");
}

static bool parse_size(const char *text, Value *value)
{
    static const char *const suffixes[] = {"", "K", "M", "G"};
    long count;
    const char *rest = read_count(text, &count);
    for (size_t i = 0; rest && i < LENGTH(suffixes); i++) {
        if (!option_word_is(rest, suffixes[i]))
            continue;
        value->number = count << (10 * i);
        snprintf(value->label, sizeof value->label, "%ld%s", count, suffixes[i]);
        return value->number <= MOST_BYTES && value->number % sizeof(double) == 0;
    }
    return false;
}

static bool parse_shape(const char *text, Value *value)
{
    int *extent = value->extent;
    extent[PLANES] = extent[ROWS] = extent[COLUMNS] = 1;
    value->number = 1;
    for (value->dimensions = 1; value->dimensions <= MOST_DIMENSIONS; value->dimensions++) {
        long count;
        text = read_count(text, &count);
        if (!text || count * value->number > (long)(MOST_BYTES / sizeof(double)))
            return false;
        value->number *= count;
        memmove(extent, extent + 1, (MOST_DIMENSIONS - 1) * sizeof *extent);
        extent[COLUMNS] = (int)count;
        size_t used = strlen(value->label);
        snprintf(value->label + used, sizeof value->label - used, used ? "x%ld" : "%ld", count);
        if (tolower((unsigned char)*text) != 'x')
            return !*text && value->dimensions > 1;
        text++;
    }
    return false;
}

static const Syntax COUNT = {"N", "a whole number from 1 to 2^30", parse_count};
static const Syntax ITERATIONS = {"N", "auto or a whole number from 1 to 2^30", parse_iterations};
static const Syntax FORMAT = {"table|csv", "table or csv", parse_format};
static const Syntax SIZE = {"BYTES", "a multiple of 8 from 8 to 1G, such as 512 or 64K",
                            parse_size};
static const Syntax SHAPE = {
    "SHAPE", "ROWSxCOLUMNS or PLANESxROWSxCOLUMNS, of up to 1 GiB of doubles", parse_shape};

static const Definition definitions[OPTIONS] = {
    [OPTION_SHAPES] = {"shapes", &SHAPE, true, "patches of doubles, [PLANESx]ROWSxCOLUMNS"},
    [OPTION_ARRAY] = {"array", &SHAPE, false, "the array that holds the patches, on both sides"},
    [OPTION_SIZES] = {"sizes", &SIZE, true, "sizes in bytes, with K, M or G for powers of 1024"},
    [OPTION_SEGMENTS] = {"segments", &COUNT, true, "segments in a vector"},
    [OPTION_BURST] = {"burst", &COUNT, false, "operations between completions"},
    [OPTION_LIVE] = {"live", &COUNT, true, "numbers of live allocations"},
    [OPTION_TILES] = {"tiles", &COUNT, true, "edges of a square tile, in doubles"},
    [OPTION_GRID] = {"grid", &COUNT, false, "tiles along each edge of the matrices"},
    [OPTION_MILLISECONDS] = {"milliseconds", &COUNT, false, "length of a spell of computing"},
    [OPTION_SAMPLES] = {"samples", &COUNT, false, "samples behind each figure"},
    [OPTION_ITERATIONS] = {"iterations", &ITERATIONS, false,
                           "calls in a sample; auto fills a few milliseconds"},
    [OPTION_FORMAT] = {"format", &FORMAT, false, "how to print the figures"},
};

static Value *values[OPTIONS];

static const char *default_of(const char *const defaults[OPTIONS], Option option)
{
    return option == OPTION_FORMAT ? "table" : defaults[option];
}

static void assign(Option option, const char *text)
{
    const Definition *definition = &definitions[option];
    size_t room = strlen(text) + 2; /* more than the values and their end marker */
    char *copy = job_allocate(room), *rest = copy;
    memcpy(copy, text, room - 1);
    free(values[option]);
    values[option] = memset(job_allocate(room * sizeof(Value)), 0, room * sizeof(Value));
    for (Value *value = values[option]; rest; value++) {
        const char *item = strsep(&rest, definition->list ? "," : "");
        value->dimensions = 1;
        if (!definition->syntax->parse(item, value))
            job_refuse("--%s: '%s' is not %s", definition->name, item,
                       definition->syntax->expected);
    }
    free(copy);
}

bool options_parse(const char *const defaults[OPTIONS], int count, char **arguments)
{
    struct option accepted[OPTIONS + 2] = {{"help", no_argument, NULL, HELP}}, *next = accepted + 1;
    for (Option option = 0; option < OPTIONS; option++) {
        if (!default_of(defaults, option))
            continue;
        *next++ = (struct option){definitions[option].name, required_argument, NULL, (int)option};
        assign(option, default_of(defaults, option));
    }
    for (;;) {
        const char *word = arguments[optind];
        int found = getopt_long(count, arguments, "+:h", accepted, NULL);
        if (found == HELP)
            return false;
        if (found == ':')
            job_refuse("%s needs a value", word);
        if (found == -1 && optind == count)
            return true;
        if (found == -1 || found == '?')
            job_refuse("%s does not take '%s'; its --help lists the options", arguments[0], word);
        assign((Option)found, optarg);
    }
}

void options_describe(const char *const defaults[OPTIONS])
{
    for (Option option = 0; option < OPTIONS; option++) {
        const Definition *definition = &definitions[option];
        if (default_of(defaults, option))
            printf("  --%s %s%s\n      %s\n      default: %s\n", definition->name,
                   definition->syntax->placeholder, definition->list ? ",..." : "",
                   definition->help, default_of(defaults, option));
    }
}

const Value *option_values(Option option) { return values[option]; }

long option_number(Option option) { return values[option]->number; }

long option_largest(Option option)
{
    long largest = 0;
    for (const Value *value = values[option]; value->dimensions; value++)
        largest = value->number > largest ? value->number : largest;
    return largest;
}
