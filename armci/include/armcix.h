/* Farside's ARMCI: the extensions that ARMCI-MPI introduced, and Farside's own. */
#ifndef FARSIDE_ARMCIX_H
#define FARSIDE_ARMCIX_H

#include "armci.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Collective over `parent`, like MPI_Comm_split and MPI_Comm_dup. */
int ARMCIX_Group_split(ARMCI_Group *parent, int color, int key, ARMCI_Group *group);
int ARMCIX_Group_dup(ARMCI_Group *parent, ARMCI_Group *group);

/* An independent set of mutexes, created and destroyed collectively by a group. The caller hosts
 * `count` of them. As everywhere, `proc` is a world rank. */
typedef struct armcix_mutex_hdl_s *armcix_mutex_hdl_t;

armcix_mutex_hdl_t ARMCIX_Create_mutexes_hdl(int count, ARMCI_Group *group);
int ARMCIX_Destroy_mutexes_hdl(armcix_mutex_hdl_t set);
void ARMCIX_Lock_hdl(armcix_mutex_hdl_t set, int mutex, int proc);
/* Returns 0 if it took the mutex, and 1 if that is held. */
int ARMCIX_Trylock_hdl(armcix_mutex_hdl_t set, int mutex, int proc);
void ARMCIX_Unlock_hdl(armcix_mutex_hdl_t set, int mutex, int proc);

/* With a nonzero `promised`, the caller promises that what it gets from an
 * allocation is not changed by other ranks between its synchronisations, as FARSIDE_CACHE=barrier
 * does for all. With 0 it withdraws the promise. `address` is in the block of `proc`. */
void ARMCIX_Cache_promise(const void *address, int proc, int promised);

/* Advances this process's transfers and serves other ranks', without waiting. */
void ARMCIX_Progress(void);

/* Gives the allocation that holds an address of `proc` a name for the profile and for stale reads.
 * It is local, so every member calls it. The name is copied, up to 127 bytes. An empty one is
 * ignored. */
void ARMCIX_Name_allocation(const void *address, int proc, const char *name);

#ifdef __cplusplus
}
#endif

#endif
