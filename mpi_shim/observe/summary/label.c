/* Sites become functions and lines through addr2line, where that is installed and the program has
 * symbols. Otherwise they stay offsets. */
#include "mpi_shim/observe/summary/label.h"

#include "mpi_shim/observe/format/symbols.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/text.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* What is known of one frame. Either can be empty. */
struct source {
    char function[96], line[96];
};

struct sources {
    bool looked_up;
    struct source frames[FS_SITE_FRAMES];
};

static int depth_of(const struct fs_site *site)
{
    int depth = 0;
    while (depth < FS_SITE_FRAMES && site->frames[depth])
        depth++;
    return depth;
}

static bool is_same_module(const struct fs_site *a, const struct fs_site *b)
{
    return strcmp(a->module, b->module) == 0 && a->modified == b->modified;
}

/* Returns the read end of its output, or null. It gets no environment, so nothing is preloaded. */
static FILE *start_addr2line(char **arguments, pid_t *child)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int error = posix_spawnp(child, *arguments, &actions, NULL, arguments, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *output = error ? NULL : fdopen(ends[0], "r");
    if (!output)
        close(ends[0]);
    return output;
}

/* It prints a line with the function and one with "FILE:LINE", with "?" for what it cannot tell. */
static void read_source(FILE *output, struct source *source)
{
    char *line = NULL;
    size_t room = 0;
    if (getline(&line, &room, output) > 0 && *line != '?')
        snprintf(source->function, sizeof source->function, "%.*s", (int)strcspn(line, "(\n"),
                 line);
    if (getline(&line, &room, output) > 0 && !strchr(line, '?')) {
        const char *file = basename(line), *note = strstr(file, " (discriminator");
        snprintf(source->line, sizeof source->line, "%.*s",
                 (int)(note ? (size_t)(note - file) : strcspn(file, "\n")), file);
    }
    free(line);
}

/* Looks up every site that is in the same module as the first. */
static void look_up(const struct fs_window_identity *const *identities, int count,
                    struct sources *sources)
{
    enum { OPTIONS = 4 };
    const struct fs_site *first = &identities[0]->site;
    char **arguments = fs_calloc(OPTIONS + (size_t)count * FS_SITE_FRAMES + 1, sizeof *arguments);
    struct request {
        struct fs_text address;
        struct source *source;
    } *requests = fs_calloc((size_t)count * FS_SITE_FRAMES, sizeof *requests);
    memcpy(arguments, (const char *[]){"addr2line", "-fC", "-e", first->module},
           OPTIONS * sizeof *arguments);
    int asked = 0;
    for (int i = 0; i < count; i++) {
        if (!is_same_module(first, &identities[i]->site))
            continue;
        sources[i].looked_up = true;
        for (int frame = 0; frame < depth_of(&identities[i]->site); frame++, asked++) {
            /* The byte before a return address is in the call. */
            arguments[OPTIONS + asked] = requests[asked].address.chars;
            snprintf(arguments[OPTIONS + asked], sizeof requests->address, "%x",
                     identities[i]->site.frames[frame] - 1);
            requests[asked].source = &sources[i].frames[frame];
        }
    }

    /* A program that has been built again since would give wrong lines. */
    struct stat status;
    pid_t child;
    FILE *output = asked > 0 && stat(first->module, &status) == 0 && S_ISREG(status.st_mode) &&
                           status.st_mtime == first->modified
                       ? start_addr2line(arguments, &child)
                       : NULL;
    if (output) {
        /* In a stripped file it names the nearest exported function, however far off that is. */
        const bool is_stripped = !fs_has_symbol_table(first->module);
        for (int i = 0; i < asked; i++) {
            read_source(output, requests[i].source);
            if (is_stripped && !*requests[i].source->line)
                *requests[i].source->function = '\0';
        }
        fclose(output);
        waitpid(child, NULL, 0);
    }
    free(requests);
    free(arguments);
}

/* With no symbols there is no telling the program's frames from a library's. Those that other sites
 * start with too say little, so this is the first that sets the site apart from them all. */
static int first_distinct_frame(const struct fs_window_identity *const *identities, int count,
                                const struct fs_site *site)
{
    const int depth = depth_of(site);
    int distinct = 0;
    for (int i = 0; i < count; i++) {
        int shared = 0;
        while (shared < depth && identities[i]->site.frames[shared] == site->frames[shared])
            shared++;
        if (shared < depth && shared > distinct)
            distinct = shared;
    }
    return distinct;
}

/* The innermost frame that is not a communication library's, as far as symbols tell. */
static int program_frame(const struct fs_site *site, const struct sources *sources)
{
    int frame = 0;
    for (int i = 0; i + 1 < depth_of(site); i++)
        if (fs_is_library_function(sources->frames[i].function))
            frame = i + 1;
    return frame;
}

static void append_frame(struct fs_label *label, const char *lead, const struct fs_site *site,
                         const struct sources *sources, int frame)
{
    const struct source *source = &sources->frames[frame];
    char *text = label->chars + strlen(label->chars);
    const size_t room = sizeof label->chars - (text - label->chars);
    if (*source->line)
        snprintf(text, room, "%s%s (%s)", lead, source->function, source->line);
    else if (*source->function)
        snprintf(text, room, "%s%s (%.80s+%#x)", lead, source->function, basename(site->module),
                 site->frames[frame]);
    else
        snprintf(text, room, "%s%.80s+%#x", lead, basename(site->module), site->frames[frame]);
}

/* A call site has no size to tell it from others in the same function, so it gets the caller that
 * does. */
static void describe_site(struct fs_label *label, const struct fs_window_identity *identity,
                          const struct sources *sources, int distinct)
{
    const struct fs_site *site = &identity->site;
    const bool is_call = identity->size == FS_CALL_SITE;
    if (!is_call)
        snprintf(label->chars, sizeof label->chars, "%s",
                 identity->size < 0 ? "various sizes"
                                    : fs_bytes_text((double)identity->size).chars);
    const int last = depth_of(site) - 1;
    if (last < 0)
        return;
    int frame = program_frame(site, sources);
    if (!*sources->frames[frame].function && !*sources->frames[frame].line)
        frame = is_call && fs_is_far_frame(site, last) ? last : distinct;
    append_frame(label, is_call ? "" : " from ", site, sources, frame);
    if (is_call && distinct > frame)
        append_frame(label, " via ", site, sources, distinct);
}

void fs_label_windows(const struct fs_window_identity *const *identities, int count,
                      struct fs_label *labels)
{
    struct sources *sources = fs_calloc(count, sizeof *sources);
    for (int i = 0; i < count; i++) {
        const struct fs_window_identity *identity = identities[i];
        char *text = labels[i].chars;
        const size_t room = sizeof labels[i].chars;
        const bool has_site = depth_of(&identity->site) > 0;
        *text = '\0';
        if (*identity->name) {
            snprintf(text, room, "\"%.*s\"", (int)sizeof identity->name, identity->name);
        } else if (identity->size == 0 && !has_site) {
            snprintf(text, room, "other windows");
        } else if (identity->size == FS_CALL_SITE && !has_site) {
            snprintf(text, room, "other places");
        } else {
            if (!sources[i].looked_up)
                look_up(identities + i, count - i, sources + i);
            describe_site(&labels[i], identity, &sources[i],
                          first_distinct_frame(identities, count, &identity->site));
        }
        fs_make_printable(text, room);
    }
    free(sources);
}
