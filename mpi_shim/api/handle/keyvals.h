/* The program's keyvals for windows. The library makes them, and the shim notes their delete
 * callbacks. Any thread may call. */
#ifndef FARSIDE_API_HANDLE_KEYVALS_H
#define FARSIDE_API_HANDLE_KEYVALS_H

#include "mpi_shim/api/handle/callback.h"
#include "mpi_shim/api/win.h"

struct fs_keyval {
    int key;
    int references; /* the program's, and one for each attribute */
    bool is_freed;  /* by the program */
    struct fs_callback delete;
};

/* For a keyval that the library has just made. */
void fs_keyval_note(int key, struct fs_callback delete);
/* Takes a reference. Null unless the program has made that keyval for windows. */
struct fs_keyval *fs_keyval_hold(struct fs_win *w, int key);
void fs_keyval_release(struct fs_keyval *keyval);

#endif
