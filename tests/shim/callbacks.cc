// MPI's C++ bindings: an error handler and a delete callback are given the program's own window.
#include <cstdio>
#include <mpi.h>

static MPI_Win ours;
static int value, extra, right_calls;

static void handle_error(MPI::Win &win, int *code, ...)
{
    right_calls += MPI_Win(win) == ours && *code == MPI_ERR_OTHER;
}

static int delete_attribute(MPI::Win &win, int, void *attribute, void *state)
{
    right_calls += MPI_Win(win) == ours && attribute == &value && state == &extra;
    return MPI_SUCCESS;
}

int main()
{
    MPI::Init();
    MPI::Win win = MPI::Win::Create(&value, sizeof value, 1, MPI::INFO_NULL, MPI::COMM_WORLD);
    ours = win;
    MPI::Errhandler handler = MPI::Win::Create_errhandler(handle_error);
    win.Set_errhandler(handler);
    handler.Free();
    win.Call_errhandler(MPI_ERR_OTHER);
    int key = MPI::Win::Create_keyval(MPI::Win::NULL_COPY_FN, delete_attribute, &extra);
    win.Set_attr(key, &value);
    MPI::Win::Free_keyval(key);
    win.Free();
    std::printf(right_calls == 2 ? "No Errors\n" : "FAILED: %d right calls of 2\n", right_calls);
    MPI::Finalize();
}
