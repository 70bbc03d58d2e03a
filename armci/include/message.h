/* Farside's ARMCI: two-sided messages and collectives. Ranks and roots are world ranks, lengths
 * are in bytes, and calls without a group argument span the world group. */
#ifndef FARSIDE_MESSAGE_H
#define FARSIDE_MESSAGE_H

#include "armci.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Everyone; the caller's node, as armci_domain_* reports it; the first rank of each node. Any
 * other rank that makes a SCOPE_MASTERS call returns at once. */
enum armci_scope_e { SCOPE_ALL, SCOPE_NODE, SCOPE_MASTERS };
enum armci_type_e { ARMCI_INT, ARMCI_LONG, ARMCI_LONG_LONG, ARMCI_FLOAT, ARMCI_DOUBLE };

/* Start MPI if it is not running, and end it if it is. */
void armci_msg_init(int *argc, char ***argv);
void armci_msg_finalize(void);
/* These three need only MPI to be running. */
int armci_msg_me(void);
int armci_msg_nproc(void);
void armci_msg_abort(int code);
/* Seconds since a fixed moment. */
double armci_timer(void);

/* `received` may be NULL. armci_msg_rcvany returns the sender. */
void armci_msg_snd(int tag, void *buffer, int bytes, int to);
void armci_msg_rcv(int tag, void *buffer, int capacity, int *received, int from);
int armci_msg_rcvany(int tag, void *buffer, int capacity, int *received);

/* A barrier begins with ARMCI_AllFence, and also orders the owner's loads and stores. */
void armci_msg_barrier(void);
void parmci_msg_barrier(void);
void armci_msg_group_barrier(ARMCI_Group *group);
void parmci_msg_group_barrier(ARMCI_Group *group);

/* The caller's place in a binary tree over the scope; -1 where there is no such rank. */
void armci_msg_bintree(int scope, int *root, int *up, int *left, int *right);

void armci_msg_bcast(void *buffer, int bytes, int root);
void armci_msg_brdcst(void *buffer, int bytes, int root);
void armci_msg_bcast_scope(int scope, void *buffer, int bytes, int root);
void armci_msg_group_bcast_scope(int scope, void *buffer, int bytes, int root, ARMCI_Group *group);
/* From the first rank of the caller's node to the rest of it. */
void armci_msg_clus_brdcst(void *buffer, int bytes);
/* From `root` to the `ranks` members of `group` that are on its node. */
void armci_grp_clus_brdcst(void *buffer, int bytes, int root, int ranks, ARMCI_Group *group);

/* Each member fills in the entry at its own rank, and gets all `count` of them. */
void armci_exchange_address(void *pointers[], int count);
void armci_exchange_address_grp(void *pointers[], int count, ARMCI_Group *group);

/* Reductions in place, with the result on every member. `op` is one of
 *     + * max min absmax absmin
 * or, for integers,
 *     && land || lor & band | bor or
 * Whatever follows the operator is ignored, so it needs no terminator. */
void armci_msg_gop_scope(int scope, void *x, int count, char *op, int type);
void armci_msg_igop(int *x, int count, char *op);
void armci_msg_lgop(long *x, int count, char *op);
void armci_msg_llgop(long long *x, int count, char *op);
void armci_msg_fgop(float *x, int count, char *op);
void armci_msg_dgop(double *x, int count, char *op);
void armci_msg_clus_igop(int *x, int count, char *op);
void armci_msg_clus_lgop(long *x, int count, char *op);
void armci_msg_clus_llgop(long long *x, int count, char *op);
void armci_msg_clus_fgop(float *x, int count, char *op);
void armci_msg_clus_dgop(double *x, int count, char *op);
void armci_msg_group_gop_scope(int scope, void *x, int count, char *op, int type,
                               ARMCI_Group *group);
void armci_msg_group_igop(int *x, int count, char *op, ARMCI_Group *group);
void armci_msg_group_lgop(long *x, int count, char *op, ARMCI_Group *group);
void armci_msg_group_llgop(long long *x, int count, char *op, ARMCI_Group *group);
void armci_msg_group_fgop(float *x, int count, char *op, ARMCI_Group *group);
void armci_msg_group_dgop(double *x, int count, char *op, ARMCI_Group *group);
/* The same, but only the scope's first rank is promised the result. */
void armci_msg_reduce(void *x, int count, char *op, int type);
void armci_msg_reduce_scope(int scope, void *x, int count, char *op, int type);

/* Gives everyone the contributed record whose leading key, of `type`, is the "min" or "max". The
 * lowest rank wins a tie. If nobody contributes, records stay as they are. */
void armci_msg_sel(void *record, int bytes, char *op, int type, int contribute);
void armci_msg_sel_scope(int scope, void *record, int bytes, char *op, int type, int contribute);

#ifdef __cplusplus
}
#endif

#endif
