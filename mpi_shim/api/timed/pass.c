/* Finds a function's timed form by its name. */
#include "mpi_shim/api/timed/pass.h"

#include <string.h>

_Thread_local fs_any_function *fs_passing_to;

static const struct fs_timed_form *find(const struct fs_timed_form *form, const char *name)
{
    while (form->name && strcmp(form->name, name) != 0)
        form++;
    return form;
}

fs_any_function *fs_timed_form_of(const char *name, fs_any_function *next,
                                  const struct fs_timed_form *_Atomic *found)
{
    const struct fs_timed_form *form = *found;
    if (!form) {
        const char *bare = strchr(name, '_') + 1;
        form = find(fs_timed_rma_forms, bare);
        *found = form = form->name ? form : find(fs_timed_blocking_forms, bare);
    }
    if (!form->name || fs_is_inside_span())
        return next;
    fs_passing_to = next;
    return form->function;
}
