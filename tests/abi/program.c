/* A program that any MPI's wrapper can build by itself. It checks that its windows are Farside's
 * and give right answers, and lists the MPI libraries in the process. Its argument says how it
 * starts MPI, or that it makes no window. */
#include <mpi.h>

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "expected %s\n", what);
    exit(EXIT_FAILURE);
}

static int print_if_mpi(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    const char *name = basename(object->dlpi_name);
    if (strstr(name, "libmpi.") || strstr(name, "libmpich.") || strstr(name, "libmpi_abi."))
        printf("MPI library: %s\n", object->dlpi_name);
    return 0;
}

static bool is_farsides(MPI_Win win)
{
    MPI_Info info;
    char value[MPI_MAX_INFO_VAL + 1];
    int found;
    MPI_Win_get_info(win, &info);
    MPI_Info_get(info, "farside", MPI_MAX_INFO_VAL, value, &found);
    MPI_Info_free(&info);
    return found;
}

/* Ints 0 and 2 of the target get 1 and 2 added, with large counts if the library has them. */
static void add_strided(MPI_Win win)
{
    static const int addends[] = {1, 2};
    MPI_Datatype type;
#if MPI_VERSION >= 4
    MPI_Type_vector_c(2, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Accumulate_c(addends, 2, MPI_INT, 0, 0, 1, type, MPI_SUM, win);
#else
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Accumulate(addends, 2, MPI_INT, 0, 0, 1, type, MPI_SUM, win);
#endif
    MPI_Type_free(&type);
}

/* Int 1 is set through a type that older headers of the same ABI do not have. */
static void set_flag(MPI_Win win)
{
    static const int one = 1;
    MPI_Datatype type = MPI_LOGICAL;
#ifdef MPI_LOGICAL4
    int size = 0;
    if (MPI_LOGICAL4 != MPI_DATATYPE_NULL && MPI_Type_size(MPI_LOGICAL4, &size) == 0 && size == 4)
        type = MPI_LOGICAL4;
#endif
    MPI_Accumulate(&one, 1, type, 0, 1, 1, type, MPI_LOR, win);
}

static void use_window(MPI_Comm comm)
{
    int rank, ranks, *own, seen[3];
    MPI_Win win;
    MPI_Request request;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    MPI_Win_allocate(4 * sizeof *own, sizeof *own, MPI_INFO_NULL, comm, &own, &win);
    memset(own, 0, 4 * sizeof *own);
    MPI_Win_fence(0, win);
    add_strided(win);
    set_flag(win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    MPI_Rget(seen, 3, MPI_INT, 0, 0, 3, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock(0, win);
    expect(seen[0] == ranks && seen[1] == 1 && seen[2] == 2 * ranks, "every rank's addends");
    if (rank == 0) {
        printf("%d ranks on %s window\n", ranks, is_farsides(win) ? "Farside's" : "MPI's");
        dl_iterate_phdr(print_if_mpi, NULL);
        fflush(stdout);
    }
    MPI_Win_free(&win);
}

static void in_a_session(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Group everyone;
    MPI_Comm comm;
    int started;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
    MPI_Comm_create_from_group(everyone, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&everyone);
    MPI_Initialized(&started);
    expect(!started, "MPI_Initialized to say no");
    use_window(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
#else
    puts("this MPI has no sessions");
#endif
}

/* What a program does that was built for a newer library, and looks before it calls. */
static void call_what_is_found(void)
{
    int (*put)(const void *, MPI_Count, MPI_Datatype, int, MPI_Aint, MPI_Count, MPI_Datatype,
               MPI_Win) = dlsym(RTLD_DEFAULT, "MPI_Put_c");
    int *own, value = 7;
    MPI_Win win;
    expect(put, "MPI_Put_c");
    MPI_Win_allocate(16, sizeof *own, MPI_INFO_NULL, MPI_COMM_SELF, &own, &win);
    MPI_Win_fence(0, win);
    put(&value, 1, MPI_INT, 0, 1, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    printf("it put %d on %s window\n", own[1], is_farsides(win) ? "Farside's" : "MPI's");
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strstr(mode, "session"))
        in_a_session();
    if (strcmp(mode, "two-sessions") == 0)
        in_a_session();
    if (strcmp(mode, "session") == 0 || strcmp(mode, "two-sessions") == 0)
        return EXIT_SUCCESS;
    MPI_Init(&argc, &argv);
    if (strcmp(mode, "look-up") == 0)
        call_what_is_found();
    else if (strcmp(mode, "no-window") != 0)
        use_window(MPI_COMM_WORLD);
    return MPI_Finalize();
}
