/* Whether the UCX wire suits this process. The thread level is fixed before ranks can talk, so this
 * goes only by what one process can see, and it loads nothing. */
#ifndef FARSIDE_RUNTIME_UCX_SURVEY_H
#define FARSIDE_RUNTIME_UCX_SURVEY_H

#define FS_UCX_LIBRARY "libucp.so.0"

/* Why UCX cannot be had, or null. */
const char *fs_why_no_ucx(void);

/* The name of a network of this host's that UCX cannot drive, or null. */
const char *fs_foreign_fabric(void);

#endif
