/* What libfarside_preload asks of the shim that it loads. */
#ifndef FARSIDE_LOADER_PRELOAD_H
#define FARSIDE_LOADER_PRELOAD_H

/* A shim that was loaded with dlopen has no place in the link order. This gives it the caller's:
 * `next` returns the definition that follows the caller's own, or null. */
__attribute__((visibility("default"))) void farside_set_next(void *(*next)(const char *name));

#endif
