/* Defining MPI's own functions, and reaching the definitions that ours hide. */
#ifndef FARSIDE_RUNTIME_NEXT_H
#define FARSIDE_RUNTIME_NEXT_H

#define FS_PUBLIC __attribute__((visibility("default")))
/* For an MPI_ name that a statically linked tool may define itself. */
#define FS_REPLACEABLE FS_PUBLIC __attribute__((weak))

/* The next definition in link order: another PMPI tool's, or the MPI library's. */
void *fs_next_symbol(const char *name);

/* Null unless libfarside_preload has loaded this library, and lent it its place in that order. */
extern void *(*_Atomic fs_next_after_preload)(const char *name);

/* What to call in place of a function that the MPI library is too old to have, or null. */
void *fs_stand_in(const char *name);

/* The same as a function, looked up once for each place that uses it. */
#define FS_NEXT(function)                                                     \
    __extension__({                                                           \
        static __typeof__(&function) _Atomic next_function;                   \
        if (!next_function)                                                   \
            next_function = (__typeof__(&function))fs_next_symbol(#function); \
        (__typeof__(&function))next_function;                                 \
    })

/* Where a call to one of our MPI_ names goes: to a tool that follows us, which hands it back by its
 * PMPI_ name, or else straight to our own PMPI_ function. In the library the two names are one. */
#define FS_THROUGH_TOOLS(name) \
    (FS_NEXT(MPI_##name) == FS_NEXT(PMPI_##name) ? PMPI_##name : FS_NEXT(MPI_##name))

#endif
