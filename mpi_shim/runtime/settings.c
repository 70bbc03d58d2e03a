/* Parses, agrees and prints the settings of settings.def. */
#include "mpi_shim/runtime/settings.h"

#include "mpi_shim/runtime/ranks.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct fs_settings fs_settings;
char fs_profile_folder[PATH_MAX];

struct setting {
    size_t offset;
    const char *name, *help;
    int64_t fallback;
    enum { RANK, JOB } scope;
    enum { IS_CHOICE, IS_SET, IS_SWITCH, IS_NUMBER, IS_SECONDS, IS_FOLDER } kind;
    const char *words;
    int64_t least, most;
};

#define CHOICE(words) IS_CHOICE, words, 0, 0
#define SET(words) IS_SET, words, 0, 0
#define SWITCH IS_SWITCH, "off|on", 0, 0
#define NUMBER(least, most) IS_NUMBER, NULL, least, most
#define SECONDS IS_SECONDS, NULL, 0, 1000000000
#define FOLDER IS_FOLDER, NULL, 0, 0
#define SETTING(field, name, scope, kind, fallback, help) \
    {offsetof(struct fs_settings, field), name, help, fallback, scope, kind},
static const struct setting table[] = {
#include "mpi_shim/runtime/settings.def"
};

enum { SETTINGS = sizeof table / sizeof *table, TEXT = 128, LONGEST_FOLDER = PATH_MAX / 2 };
static const int64_t UNSET = INT64_MIN, BAD = INT64_MIN + 1;

static int64_t *field(struct fs_settings *settings, const struct setting *setting)
{
    return (int64_t *)((char *)settings + setting->offset);
}

static int64_t position_of(const char *word, const char *words)
{
    for (int64_t position = 0; *words; position++) {
        const size_t length = strcspn(words, "|");
        if (strlen(word) == length && strncasecmp(word, words, length) == 0)
            return position;
        words += length + (words[length] == '|');
    }
    return BAD;
}

static int64_t parse_switch(const char *text)
{
    const int64_t position = position_of(text, "off|on|no|yes|false|true|n|y|f|t");
    if (position != BAD)
        return position % 2;
    char *end;
    const long level = strtol(text, &end, 10);
    return *end || level < 0 ? BAD : level != 0;
}

/* "off" and its like also mean a choice's "none" or "ignore", and "on" its "thread". */
static int64_t parse_choice(const struct setting *setting, const char *text)
{
    static const char *const meanings[2][3] = {{"off", "none", "ignore"}, {"on", "thread", ""}};
    int64_t position = position_of(text, setting->words);
    const int64_t on = strcasecmp(text, "none") == 0 ? 0 : parse_switch(text);
    for (int i = 0; i < 3 && position == BAD && on != BAD; i++)
        position = position_of(meanings[on][i], setting->words);
    return position;
}

static int64_t parse_set(const struct setting *setting, char *text)
{
    if (strcasecmp(text, "all") == 0)
        return setting->fallback;
    int64_t set = 0;
    for (char *rest, *word = strtok_r(text, ", \t", &rest); word;
         word = strtok_r(NULL, ", \t", &rest)) {
        const int64_t position = position_of(word, setting->words);
        if (position == BAD)
            return BAD;
        set |= INT64_C(1) << position;
    }
    return set ? set : BAD;
}

static int64_t parse_number(const struct setting *setting, const char *text)
{
    if (setting->fallback == FS_AUTO && strcasecmp(text, "auto") == 0)
        return FS_AUTO;
    char *end;
    int64_t value = strtoll(text, &end, 10);
    const int64_t unit =
        position_of(end + strspn(end, " "), "|k|m|g|t|b|kb|mb|gb|tb|b|kib|mib|gib|tib");
    if (end == text || unit == BAD ||
        __builtin_mul_overflow(value, INT64_C(1) << 10 * (unit % 5), &value))
        return BAD;
    return value < setting->least || value > setting->most ? BAD : value;
}

static int64_t parse_seconds(const struct setting *setting, const char *text)
{
    static const double seconds_in[] = {1, 1, 1, 1, 1, 1e-3, 60, 60, 60, 60, 3600, 3600, 3600};
    if (position_of(text, "off|none|never") != BAD)
        return 0;
    char *end;
    double seconds = strtod(text, &end);
    const int64_t unit = position_of(end + strspn(end, " "),
                                     "|s|sec|second|seconds|ms|m|min|minute|minutes|h|hour|hours");
    if (end == text || unit == BAD)
        return BAD;
    seconds *= seconds_in[unit];
    return seconds >= 0 && seconds <= (double)setting->most ? (int64_t)(seconds * 1e9) : BAD;
}

/* The value is a hash of the name, for ranks to compare. What reads as a switch was not meant as
 * a name. */
static int64_t parse_folder(const char *text)
{
    if (strcasecmp(text, "none") == 0 || parse_switch(text) == 0)
        return 0;
    if (strcmp(text, "1") == 0 || position_of(text, "on|yes|true") != BAD)
        return BAD;
    uint64_t hash = 0;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return (int64_t)(hash >> 2) + 1;
}

/* Copies a setting's text without the spaces around it. Returns its length, like snprintf. */
static int read_text(const struct setting *setting, char *text, size_t room)
{
    const char *raw = getenv(setting->name);
    while (raw && isspace((unsigned char)*raw))
        raw++;
    size_t length = raw ? strlen(raw) : 0;
    while (length > 0 && isspace((unsigned char)raw[length - 1]))
        length--;
    return snprintf(text, room, "%.*s", (int)length, raw ? raw : "");
}

static int64_t read_value(const struct setting *setting)
{
    char text[LONGEST_FOLDER];
    const int length = read_text(setting, text, sizeof text);
    if (length == 0)
        return UNSET;
    if (length >= (setting->kind == IS_FOLDER ? LONGEST_FOLDER : TEXT))
        return BAD;
    switch (setting->kind) {
    case IS_CHOICE:
        return parse_choice(setting, text);
    case IS_SET:
        return parse_set(setting, text);
    case IS_SWITCH:
        return parse_switch(text);
    case IS_NUMBER:
        return parse_number(setting, text);
    case IS_FOLDER:
        return parse_folder(text);
    default:
        return parse_seconds(setting, text);
    }
}

static const char *show_set(const struct setting *setting, int64_t set, char text[TEXT])
{
    if (set == setting->fallback)
        return "all";
    char *end = text;
    for (const char *word = setting->words; set; set >>= 1) {
        const size_t length = strcspn(word, "|");
        if (set & 1)
            end = stpcpy(mempcpy(end, word, length), set > 1 ? "," : "");
        word += length + 1;
    }
    return text;
}

static const char *show(const struct setting *setting, int64_t value, char text[TEXT])
{
    if (setting->kind == IS_SET)
        return show_set(setting, value, text);
    if (setting->kind == IS_FOLDER)
        return value ? fs_profile_folder : "none";
    const char *word = setting->words;
    for (int64_t i = 0; word && i < value; i++)
        word = strchr(word, '|') + 1;
    if (word)
        snprintf(text, TEXT, "%.*s", (int)strcspn(word, "|"), word);
    else if (setting->kind == IS_SECONDS)
        snprintf(text, TEXT, "%g", (double)value / 1e9);
    else
        snprintf(text, TEXT, "%" PRId64, value);
    return value == FS_AUTO ? "auto" : text;
}

static _Noreturn void refuse(const struct setting *setting)
{
    const char *name = setting->name, *text = getenv(name);
    if (setting->kind == IS_FOLDER)
        fs_die("%s=\"%.80s\" is not valid; give the name of a folder, of under %d bytes", name,
               text, LONGEST_FOLDER);
    if (setting->words)
        fs_die("%s=\"%.80s\" is not valid; choose from %s%s", name, text, setting->words,
               setting->kind == IS_SWITCH ? " (or 0|1)" : "");
    fs_die("%s=\"%.80s\" is not valid; give a number%s from %" PRId64 " to %" PRId64 "%s", name,
           text, setting->kind == IS_SECONDS ? " of seconds" : "", setting->least, setting->most,
           setting->kind == IS_NUMBER ? " (K, M and G are understood)"
                                      : " (ms, s, min and h are understood)");
}

static void warn_of_unknown_names(void)
{
    char known[1536] = "";
    for (const struct setting *setting = table; setting < table + SETTINGS; setting++)
        if (strncmp(setting->name, "FARSIDE_", 8) == 0)
            fs_append(known, sizeof known, " %s", setting->name);
    for (char **entry = environ; *entry; entry++) {
        const int length = (int)strcspn(*entry, "=");
        bool found = strncasecmp(*entry, "FARSIDE_", 8) != 0;
        for (const struct setting *setting = table; setting < table + SETTINGS; setting++)
            found |= strncmp(*entry, setting->name, length) == 0 && !setting->name[length];
        if (!found)
            fs_say("warning: ignoring unknown setting %.*s; the settings are%s", length, *entry,
                   known);
    }
}

static struct fs_settings with_defaults(const int64_t values[SETTINGS])
{
    struct fs_settings settings = {0};
    for (int i = 0; i < SETTINGS; i++)
        *field(&settings, &table[i]) = values[i] > BAD ? values[i] : table[i].fallback;
    for (int i = 0; i < SETTINGS; i++)
        if (field(&settings, &table[i]) == &settings.stats && values[i] == UNSET)
            settings.stats = settings.profile != 0;
    settings.verbose |= settings.armci_verbose;
    if (settings.armci_thread && settings.progress == FS_PROGRESS_AUTO)
        settings.progress = FS_PROGRESS_THREAD;
    return settings;
}

struct fs_settings fs_settings_peek(void)
{
    int64_t values[SETTINGS];
    for (int i = 0; i < SETTINGS; i++)
        values[i] = read_value(&table[i]);
    return with_defaults(values);
}

/* Collective. The lowest rank that has the name gives it to all, with its own working folder
 * before a relative one: ranks can start in different places, and the program may move. */
static void agree_folder(MPI_Comm comm, const struct setting *setting)
{
    char text[LONGEST_FOLDER], here[LONGEST_FOLDER];
    const int giver = fs_first_rank_where(comm, read_text(setting, text, sizeof text) > 0);
    const bool joins = *text != '/' && getcwd(here, sizeof here);
    snprintf(fs_profile_folder, PATH_MAX, "%s%s%s", joins ? here : "", joins ? "/" : "", text);
    PMPI_Bcast(fs_profile_folder, PATH_MAX, MPI_CHAR, giver, comm);
}

void fs_settings_agree(MPI_Comm comm)
{
    int rank;
    PMPI_Comm_rank(comm, &rank);
    if (rank == 0)
        warn_of_unknown_names();

    /* One maximum finds both the largest value that any rank set and, negated, the smallest. */
    int64_t values[SETTINGS], extremes[SETTINGS][2];
    for (int i = 0; i < SETTINGS; i++) {
        extremes[i][0] = values[i] = read_value(&table[i]);
        if (values[i] == BAD)
            refuse(&table[i]);
        extremes[i][1] = values[i] == UNSET ? UNSET : -values[i];
    }
    PMPI_Allreduce(MPI_IN_PLACE, extremes, 2 * SETTINGS, MPI_INT64_T, MPI_MAX, comm);
    int64_t longest_timeout = 0;
    for (int i = 0; i < SETTINGS; i++) {
        if (table[i].offset == offsetof(struct fs_settings, timeout))
            longest_timeout = extremes[i][0];
        if (table[i].scope == RANK || extremes[i][0] == UNSET)
            continue;
        char one[TEXT], other[TEXT];
        if (extremes[i][0] != -extremes[i][1] && table[i].kind == IS_FOLDER)
            fs_die("%s differs between ranks; give every rank the same folder", table[i].name);
        if (extremes[i][0] != -extremes[i][1])
            fs_die("%s differs between ranks (%s and %s); give every rank the same value",
                   table[i].name, show(&table[i], -extremes[i][1], one),
                   show(&table[i], extremes[i][0], other));
        values[i] = extremes[i][0];
        if (table[i].kind == IS_FOLDER && values[i])
            agree_folder(comm, &table[i]);
    }
    fs_settings = with_defaults(values);
    if (fs_settings.timeline && !fs_settings.profile)
        fs_die("FARSIDE_TIMELINE needs a folder for its files; set FARSIDE_PROFILE=DIR too");
    if (fs_settings.on_timeout == FS_ON_TIMEOUT_ABORT && longest_timeout <= 0)
        fs_die("FARSIDE_ON_TIMEOUT=abort needs a timeout; set FARSIDE_TIMEOUT=SECONDS too");
}

void fs_settings_print(FILE *out)
{
    for (const struct setting *setting = table; setting < table + SETTINGS; setting++) {
        char text[TEXT];
        fprintf(out, "  %-24s %-8s %s\n", setting->name,
                show(setting, *field(&fs_settings, setting), text), setting->help);
    }
}
