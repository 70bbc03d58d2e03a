/* Setting up and ending the counts behind armci_notify. */
#ifndef FARSIDE_ARMCI_NOTIFY_H
#define FARSIDE_ARMCI_NOTIFY_H

void fs_notify_start(void);
void fs_notify_stop(void);

#endif
