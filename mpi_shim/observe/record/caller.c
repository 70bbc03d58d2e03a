/* Symbols tell exactly where a library ends. Without them, distance has to do. */
#include "mpi_shim/observe/record/caller.h"

#include "mpi_shim/observe/format/symbols.h"
#include "mpi_shim/runtime/report.h"

#include <stdlib.h>
#include <string.h>

/* The library functions in each file that a call has come from, sorted by address. */
struct module {
    struct module *next;
    char path[sizeof(struct fs_site){0}.module];
    struct fs_code_range *functions;
    size_t count;
};

static struct module *modules;

/* Ranges that overlap are equal, so an address finds the function that holds it. */
static int compare_ranges(const void *a, const void *b)
{
    const struct fs_code_range *left = a, *right = b;
    return (left->start >= right->end) - (left->end <= right->start);
}

static const struct module *module_of(const struct fs_site *site)
{
    for (const struct module *known = modules; known; known = known->next)
        if (strcmp(known->path, site->module) == 0)
            return known;
    struct module *module = fs_calloc(1, sizeof *module);
    memcpy(module->path, site->module, sizeof module->path);
    module->functions = fs_library_functions(module->path, &module->count);
    if (module->count > 0)
        qsort(module->functions, module->count, sizeof *module->functions, compare_ranges);
    module->next = modules;
    return modules = module;
}

/* The frame that called the outermost library function, or 0 if the symbols show none. */
static int caller_by_symbols(const struct fs_site *site)
{
    const struct module *module = module_of(site);
    int caller = 0;
    for (int next = 1; module->count > 0 && next < FS_SITE_FRAMES && site->frames[next]; next++) {
        /* The byte before a return address is in the call. */
        const struct fs_code_range call = {site->frames[next - 1] - 1, site->frames[next - 1]};
        if (bsearch(&call, module->functions, module->count, sizeof call, compare_ranges))
            caller = next;
    }
    return caller;
}

/* Keeps the innermost frame, the first that is far from it, and the one before that, which may be
 * the library's entry. */
static void reduce_by_distance(struct fs_site *site)
{
    uint32_t *frames = site->frames;
    for (int far = 1; far < FS_SITE_FRAMES && frames[far]; far++) {
        if (fs_is_far_frame(site, far)) {
            const uint32_t kept[FS_SITE_FRAMES] = {frames[0], frames[far > 1 ? far - 1 : far],
                                                   far > 1 ? frames[far] : 0};
            memcpy(frames, kept, sizeof kept);
            return;
        }
    }
}

void fs_reduce_to_caller(struct fs_site *site)
{
    const int caller = caller_by_symbols(site);
    if (caller > 0)
        memcpy(site->frames, (uint32_t[FS_SITE_FRAMES]){site->frames[caller]}, sizeof site->frames);
    else
        reduce_by_distance(site);
}

void fs_callers_free(void)
{
    for (struct module *next; modules; modules = next) {
        next = modules->next;
        free(modules->functions);
        free(modules);
    }
}
