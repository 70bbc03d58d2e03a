/* Farside's ARMCI: one-sided access to memory that was allocated collectively.
 *
 * docs/armci.md has the ordering and completion rules. Throughout, `proc` is a rank in the world
 * group, and a remote address is one that lies inside the block that ARMCI_Malloc reported for
 * `proc`. A call with bad arguments ends the job with a line that names the cause, so functions
 * return 0 unless their comment says otherwise.
 *
 * Type layouts and enumeration values are a binary interface: prebuilt Global Arrays libraries
 * depend on them. */
#ifndef FARSIDE_ARMCI_H
#define FARSIDE_ARMCI_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
/* The first reference makes the linker speak up if libarmci was built for another MPI's ABI. The
 * second keeps MPI among the libraries of a program that calls nothing but ARMCI. */
#if defined(MPI_ABI_VERSION)
#define ARMCI_FARSIDE_ABI farside_program_for_standard
#elif defined(OPEN_MPI)
#define ARMCI_FARSIDE_ABI farside_program_for_openmpi
#elif defined(MPICH_VERSION)
#define ARMCI_FARSIDE_ABI farside_program_for_mpich
#else
#define ARMCI_FARSIDE_ABI farside_program_for_other
#endif
extern const char ARMCI_FARSIDE_ABI __attribute__((weak));
static const struct {
    const char *abi;
    int (*mpi)(int *, int *);
} farside_needs __attribute__((used)) = {&ARMCI_FARSIDE_ABI, MPI_Get_version};
#endif

#define ARMCI_FARSIDE 1
/* Programs test this for the calls that ARMCI-MPI added, all of which are here. */
#define ARMCI_MPI 3
/* The most stride levels that a strided call takes. */
#define ARMCI_MAX_STRIDE_LEVEL 8

typedef long armci_size_t;
typedef int armci_domain_t;

enum ARMCI_Acc_e {
    ARMCI_ACC_INT,
    ARMCI_ACC_LNG,
    ARMCI_ACC_FLT,
    ARMCI_ACC_DBL,
    ARMCI_ACC_CPL, /* a pair of floats */
    ARMCI_ACC_DCP  /* a pair of doubles */
};
enum ARMCI_Rmw_e { ARMCI_FETCH_AND_ADD, ARMCI_FETCH_AND_ADD_LONG, ARMCI_SWAP, ARMCI_SWAP_LONG };
enum armci_domain_e { ARMCI_DOMAIN_SMP };

/* Names non-blocking transfers. It owns nothing, so it may be copied or dropped at any time. */
typedef struct armci_hdl_s {
    unsigned int opaque[2];
} armci_hdl_t;

/* `ptr_array_len` segments of `bytes` bytes each. */
typedef struct {
    void **src_ptr_array;
    void **dst_ptr_array;
    int bytes;
    int ptr_array_len;
} armci_giov_t;

/* Copies name the same group. `comm` is the program's to send on; the rest is private. */
typedef struct {
    MPI_Comm comm;
    MPI_Comm reserved_comm;
    void *state;
    unsigned long serial;
    int rank;
    int size;
} ARMCI_Group;

/* Declares a call together with its name in the profiling interface: a tool may define ARMCI_X
 * and reach the library through PARMCI_X. */
#define FARSIDE_PROFILED(type, name, parameters) \
    type name parameters;                        \
    type P##name parameters

/* Start and end. These nest, and start MPI if the program has not. */
FARSIDE_PROFILED(int, ARMCI_Init, (void));
FARSIDE_PROFILED(int, ARMCI_Init_args, (int *argc, char ***argv));
/* With MPI_THREAD_MULTIPLE, several threads may call at once. */
FARSIDE_PROFILED(int, ARMCI_Init_thread, (int thread_level));
FARSIDE_PROFILED(int, ARMCI_Init_thread_comm, (int thread_level, MPI_Comm comm));
/* Makes `comm` the world group. Returns 1, as Global Arrays expects. */
FARSIDE_PROFILED(int, ARMCI_Init_mpi_comm, (MPI_Comm comm));
/* Nonzero between the first Init and the last Finalize. */
FARSIDE_PROFILED(int, ARMCI_Initialized, (void));
FARSIDE_PROFILED(int, ARMCI_Finalize, (void));
void ARMCI_Cleanup(void);
/* Prints `message` and ends the job. */
void ARMCI_Error(const char *message, int code);

/* Collective allocation. `pointers` receives each member's block, by group rank, and NULL for a
 * size of 0. If any member is out of memory, all get a nonzero result. Contents are undefined. */
FARSIDE_PROFILED(int, ARMCI_Malloc, (void **pointers, armci_size_t bytes));
FARSIDE_PROFILED(int, ARMCI_Malloc_group,
                 (void **pointers, armci_size_t bytes, ARMCI_Group *group));
FARSIDE_PROFILED(int, ARMCI_Free, (void *pointer));
FARSIDE_PROFILED(int, ARMCI_Free_group, (void *pointer, ARMCI_Group *group));
/* `device` is a placement hint. Every device is served from host memory. */
FARSIDE_PROFILED(int, ARMCI_Malloc_memdev,
                 (void **pointers, armci_size_t bytes, const char *device));
FARSIDE_PROFILED(int, ARMCI_Malloc_group_memdev,
                 (void **pointers, armci_size_t bytes, ARMCI_Group *group, const char *device));
FARSIDE_PROFILED(int, ARMCI_Free_memdev, (void *pointer));
/* A private buffer, or NULL when out of memory. */
FARSIDE_PROFILED(void *, ARMCI_Malloc_local, (armci_size_t bytes));
FARSIDE_PROFILED(int, ARMCI_Free_local, (void *pointer));
/* Bracket the owner's own loads and stores, to order them against transfers. */
FARSIDE_PROFILED(void, ARMCI_Access_begin, (void *pointer));
FARSIDE_PROFILED(void, ARMCI_Access_end, (void *pointer));
void ARMCI_Set_shm_limit(unsigned long bytes);
int ARMCI_Uses_shm(void);
int ARMCI_Uses_shm_grp(ARMCI_Group *group);

/* Contiguous transfers. An accumulate adds *scale times the source, atomically by element. */
FARSIDE_PROFILED(int, ARMCI_Put, (void *src, void *dst, int bytes, int proc));
FARSIDE_PROFILED(int, ARMCI_Get, (void *src, void *dst, int bytes, int proc));
FARSIDE_PROFILED(int, ARMCI_Acc,
                 (int datatype, void *scale, void *src, void *dst, int bytes, int proc));
FARSIDE_PROFILED(int, ARMCI_NbPut,
                 (void *src, void *dst, int bytes, int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_NbGet,
                 (void *src, void *dst, int bytes, int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_NbAcc,
                 (int datatype, void *scale, void *src, void *dst, int bytes, int proc,
                  armci_hdl_t *handle));
void ARMCI_Copy(void *src, void *dst, int bytes);

/* Strided transfers. count[0] is a row's length in bytes; level i, from 1 to `levels`, repeats
 * the one below count[i] times, stride[i - 1] bytes apart. */
FARSIDE_PROFILED(int, ARMCI_PutS,
                 (void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                  int proc));
FARSIDE_PROFILED(int, ARMCI_GetS,
                 (void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                  int proc));
FARSIDE_PROFILED(int, ARMCI_AccS,
                 (int datatype, void *scale, void *src, int src_stride[], void *dst,
                  int dst_stride[], int count[], int levels, int proc));
FARSIDE_PROFILED(int, ARMCI_NbPutS,
                 (void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                  int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_NbGetS,
                 (void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                  int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_NbAccS,
                 (int datatype, void *scale, void *src, int src_stride[], void *dst,
                  int dst_stride[], int count[], int levels, int proc, armci_hdl_t *handle));
/* Local: write the patch to the contiguous `buffer`, and read the patch back from it. */
void armci_write_strided(void *patch, int levels, int stride[], int count[], char *buffer);
void armci_read_strided(void *patch, int levels, int stride[], int count[], char *buffer);

/* Vector transfers. Segments may lie in different allocations, and may repeat. */
FARSIDE_PROFILED(int, ARMCI_PutV, (armci_giov_t * vectors, int count, int proc));
FARSIDE_PROFILED(int, ARMCI_GetV, (armci_giov_t * vectors, int count, int proc));
FARSIDE_PROFILED(int, ARMCI_AccV,
                 (int datatype, void *scale, armci_giov_t *vectors, int count, int proc));
FARSIDE_PROFILED(int, ARMCI_NbPutV,
                 (armci_giov_t * vectors, int count, int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_NbGetV,
                 (armci_giov_t * vectors, int count, int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_NbAccV,
                 (int datatype, void *scale, armci_giov_t *vectors, int count, int proc,
                  armci_hdl_t *handle));

/* A put, and then `value` stored in the remote `flag`. The receiver need only watch the flag. */
FARSIDE_PROFILED(int, ARMCI_Put_flag,
                 (void *src, void *dst, int bytes, int *flag, int value, int proc));
FARSIDE_PROFILED(int, ARMCI_PutS_flag,
                 (void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                  int *flag, int value, int proc));
FARSIDE_PROFILED(int, ARMCI_PutS_flag_dir,
                 (void *src, int src_stride[], void *dst, int dst_stride[], int count[], int levels,
                  int *flag, int value, int proc));

/* Single values. */
FARSIDE_PROFILED(int, ARMCI_PutValueInt, (int value, void *dst, int proc));
FARSIDE_PROFILED(int, ARMCI_PutValueLong, (long value, void *dst, int proc));
FARSIDE_PROFILED(int, ARMCI_PutValueFloat, (float value, void *dst, int proc));
FARSIDE_PROFILED(int, ARMCI_PutValueDouble, (double value, void *dst, int proc));
FARSIDE_PROFILED(int, ARMCI_NbPutValueInt, (int value, void *dst, int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_NbPutValueLong, (long value, void *dst, int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_NbPutValueFloat,
                 (float value, void *dst, int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_NbPutValueDouble,
                 (double value, void *dst, int proc, armci_hdl_t *handle));
FARSIDE_PROFILED(int, ARMCI_GetValueInt, (void *src, int proc));
FARSIDE_PROFILED(long, ARMCI_GetValueLong, (void *src, int proc));
FARSIDE_PROFILED(float, ARMCI_GetValueFloat, (void *src, int proc));
FARSIDE_PROFILED(double, ARMCI_GetValueDouble, (void *src, int proc));

/* Atomically adds `increment` to *remote, or swaps it with *local. *local gets the old value. */
FARSIDE_PROFILED(int, ARMCI_Rmw, (int op, void *local, void *remote, int increment, int proc));

/* Local completion: buffers may be reused, and a get's data is there. A handle can collect any
 * number of transfers; an aggregate one also lets them wait for each other, to travel together. */
void ARMCI_INIT_HANDLE(armci_hdl_t *handle);
void ARMCI_SET_AGGREGATE_HANDLE(armci_hdl_t *handle);
void ARMCI_UNSET_AGGREGATE_HANDLE(armci_hdl_t *handle);
FARSIDE_PROFILED(int, ARMCI_Wait, (armci_hdl_t * handle));
/* Returns 0 when the handle's transfers are complete, and 1 while they are not. */
FARSIDE_PROFILED(int, ARMCI_Test, (armci_hdl_t * handle));
FARSIDE_PROFILED(int, ARMCI_WaitProc, (int proc));
FARSIDE_PROFILED(int, ARMCI_WaitAll, (void));

/* Remote completion of everything that this process has issued. ARMCI_Barrier is ARMCI_AllFence
 * and a barrier of the world group. */
FARSIDE_PROFILED(void, ARMCI_Fence, (int proc));
FARSIDE_PROFILED(void, ARMCI_GroupFence, (ARMCI_Group * group));
FARSIDE_PROFILED(void, ARMCI_AllFence, (void));
FARSIDE_PROFILED(void, ARMCI_Barrier, (void));

/* Tells `proc` that earlier transfers to it have arrived. Returns how many times it has now been
 * told so by the caller. */
int armci_notify(int proc);
/* Awaits the next notification from `proc`. Returns its number, and stores that in *number. */
int armci_notify_wait(int proc, int *number);

/* First-come, first-served mutexes, `count` of them hosted by the caller. Unlock fences first. */
FARSIDE_PROFILED(int, ARMCI_Create_mutexes, (int count));
FARSIDE_PROFILED(int, ARMCI_Destroy_mutexes, (void));
FARSIDE_PROFILED(void, ARMCI_Lock, (int mutex, int proc));
FARSIDE_PROFILED(void, ARMCI_Unlock, (int mutex, int proc));

/* Groups. `ranks` are in the default group, or in `parent`. Only those listed need call; others
 * get a group whose comm is MPI_COMM_NULL. */
void ARMCI_Group_create(int size, int *ranks, ARMCI_Group *group);
void ARMCI_Group_create_child(int size, int *ranks, ARMCI_Group *group, ARMCI_Group *parent);
void ARMCI_Group_free(ARMCI_Group *group);
/* Outside the group, both *rank and the result are -1. */
int ARMCI_Group_rank(ARMCI_Group *group, int *rank);
void ARMCI_Group_size(ARMCI_Group *group, int *size);
void ARMCI_Group_set_default(ARMCI_Group *group);
void ARMCI_Group_get_default(ARMCI_Group *group);
void ARMCI_Group_get_world(ARMCI_Group *group);
/* Returns the world rank of a member. */
int ARMCI_Absolute_id(ARMCI_Group *group, int rank);
MPI_Comm armci_group_comm(ARMCI_Group *group);

/* Nodes: equal runs of consecutive ranks that can dereference each other's ARMCI_Malloc pointers.
 * A negative `node` means the caller's. */
int armci_domain_count(armci_domain_t domain);
int armci_domain_my_id(armci_domain_t domain);
int armci_domain_id(armci_domain_t domain, int proc);
int armci_domain_same_id(armci_domain_t domain, int proc);
int armci_domain_nprocs(armci_domain_t domain, int node);
int armci_domain_glob_proc_id(armci_domain_t domain, int node, int rank_in_node);
int ARMCI_Same_node(int proc);

#ifdef __cplusplus
}
#endif

/* In quotes, so that the copy beside this file wins over another ARMCI's. */
#include "message.h"

#endif
