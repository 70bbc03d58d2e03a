/* Part of the workaround for FS_QUIRK_LONE_WINDOW. Open MPI can make the proxy, which
 * handle/proxy.h describes, only with its osc/sm component. */
#ifndef FARSIDE_API_STARTUP_OSC_SELECTION_H
#define FARSIDE_API_STARTUP_OSC_SELECTION_H

/* Sees that Open MPI will load that component. Call before MPI_Init. */
void fs_allow_osc_sm(void);

#endif
