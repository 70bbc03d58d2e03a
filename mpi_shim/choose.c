/* The rules for FARSIDE_BACKEND=auto and FARSIDE_PROGRESS=auto. */
#include "mpi_shim/choose.h"

#include "mpi_shim/runtime/settings.h"

struct fs_choice fs_choose_backend(const struct fs_facts *facts)
{
    if (facts->backend != FS_BACKEND_AUTO)
        return (struct fs_choice){facts->backend, "FARSIDE_BACKEND says so"};
    if (facts->hosts == 1)
        return (struct fs_choice){FS_BACKEND_ENGINE, "the job is on one host"};
    const bool lacks_thread = !facts->multiple && facts->progress != FS_PROGRESS_NONE;
    if (!facts->rdma && !lacks_thread)
        return (struct fs_choice){FS_BACKEND_ENGINE, "some host has no RDMA adapter"};
    if (!facts->trial())
        return (struct fs_choice){FS_BACKEND_ENGINE, "a trial native window failed"};
    if (facts->rdma)
        return (struct fs_choice){FS_BACKEND_NATIVE,
                                  "every host has an RDMA adapter and a trial window works"};
    return (struct fs_choice){FS_BACKEND_NATIVE, "the engine's thread needs MPI_THREAD_MULTIPLE, "
                                                 "and a trial native window works"};
}

struct fs_choice fs_choose_progress(const struct fs_facts *facts, int backend)
{
    if (facts->progress == FS_PROGRESS_AUTO && backend == FS_BACKEND_NATIVE)
        return (struct fs_choice){FS_PROGRESS_NONE,
                                  "native windows are the MPI library's to serve"};
    if (facts->progress != FS_PROGRESS_NONE && !facts->multiple)
        return (struct fs_choice){FS_PROGRESS_NONE, "MPI was started without MPI_THREAD_MULTIPLE"};
    if (facts->progress != FS_PROGRESS_AUTO)
        return (struct fs_choice){facts->progress, "the settings say so"};
    if (facts->spare_core)
        return (struct fs_choice){FS_PROGRESS_SPIN, "the rank's binding has a spare core"};
    return (struct fs_choice){FS_PROGRESS_THREAD, "no spare core, so it naps when idle"};
}
