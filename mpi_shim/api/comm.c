/* Compares a communicator's members with MPI_COMM_WORLD's, once for each communicator. */
#include "mpi_shim/api/comm.h"

static int keyval;

/* MPI_COMM_DUP_FN does the same, but its address would tie the shim to one library's name. */
static int copy_answer(MPI_Comm comm, int key, void *extra, void *answer, void *copy, int *copied)
{
    (void)comm, (void)key, (void)extra;
    *(void **)copy = answer;
    *copied = true;
    return MPI_SUCCESS;
}

static void create_keyval(void)
{
    PMPI_Comm_create_keyval(copy_answer, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
}

static bool is_within_world(MPI_Comm comm)
{
    MPI_Group members, world, strangers;
    int inter, count;
    PMPI_Comm_test_inter(comm, &inter);
    if (inter)
        return false;
    PMPI_Comm_group(comm, &members);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_difference(members, world, &strangers);
    PMPI_Group_size(strangers, &count);
    PMPI_Group_free(&strangers);
    PMPI_Group_free(&world);
    PMPI_Group_free(&members);
    return count == 0;
}

/* The answer is kept on the communicator, as an attribute that is null for no. */
bool fs_comm_is_served(MPI_Comm comm)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!fs_shim || !comm || comm == MPI_COMM_NULL || comm == MPI_COMM_WORLD)
        return fs_shim && comm == MPI_COMM_WORLD;
    pthread_once(&once, create_keyval);
    void *served;
    int known;
    if (PMPI_Comm_get_attr(comm, keyval, &served, &known) != MPI_SUCCESS)
        return false;
    if (!known) {
        served = is_within_world(comm) ? &keyval : NULL;
        PMPI_Comm_set_attr(comm, keyval, served);
    }
    return served != NULL;
}
