/* Which quirks follow from a library's description of itself. */
#include "mpi_shim/runtime/quirks.h"
#include "tests/unit/unit.h"

#define MPICH_TEXT(version, device) \
    "MPICH Version:\t" version "\nMPICH Release date:\tunreleased\nMPICH Device:\t" device "\n"

static const struct {
    const char *description;
    enum fs_family built_for;
    enum fs_quirk quirk;
    bool holds;
} libraries[] = {
    {MPICH_TEXT("4.0.2", "ch4:ucx"), FS_MPICH, FS_QUIRK_DISCONNECT_HANG, true},
    {MPICH_TEXT("4.0.2", "ch4:ofi"), FS_MPICH, FS_QUIRK_DISCONNECT_HANG, false},
    {MPICH_TEXT("5.0.0", "ch4:ucx"), FS_MPICH, FS_QUIRK_DISCONNECT_HANG, false},
    {MPICH_TEXT("4.2.3", "ch4:ucx"), FS_MPICH, FS_QUIRK_WILDCARD_RECEIVE, false},
    {MPICH_TEXT("4.3.0b1", "ch4:ucx"), FS_MPICH, FS_QUIRK_WILDCARD_RECEIVE, true},
    {"MPICH Version:      5.0.1\n", FS_MPICH, FS_QUIRK_WILDCARD_RECEIVE, true},
    {MPICH_TEXT("4.0.2", "ch4:ucx"), FS_MPICH, FS_QUIRK_FILE_PROGRESS, false},
    {"Open MPI v4.1.4, package: Debian OpenMPI", FS_OPEN_MPI, FS_QUIRK_FLUSH_LOCAL_HANG, true},
    {"Open MPI v5.0.8, package: Open MPI", FS_OPEN_MPI, FS_QUIRK_FLUSH_LOCAL_HANG, false},
    {"Open MPI v5.0.8, package: Open MPI", FS_OPEN_MPI, FS_QUIRK_FILE_PROGRESS, true},
    {"Open MPI v5.0.8, package: Open MPI", FS_OPEN_MPI, FS_QUIRK_UNLOCKED_FINALIZE, false},
    {"CRAY MPICH version 8.1.27 (ANL base 3.4a2)", FS_MPICH, FS_QUIRK_WILDCARD_RECEIVE, false},
    /* A derivative of unknown base gets all of its family's, unless they need a device. */
    {"Intel(R) MPI Library 2021.13 for Linux* OS", FS_MPICH, FS_QUIRK_WILDCARD_RECEIVE, true},
    {"Intel(R) MPI Library 2021.13 for Linux* OS", FS_MPICH, FS_QUIRK_DISCONNECT_HANG, false},
    {"", FS_OPEN_MPI, FS_QUIRK_SHARED_FILE_NAME, true},
};

START_TEST(a_description_gives_its_quirks)
{
    const struct fs_library library =
        fs_library_parse(libraries[_i].description, libraries[_i].built_for);
    ck_assert_int_eq(fs_library_has_quirk(library, libraries[_i].quirk), libraries[_i].holds);
}
END_TEST

void add_quirks(TCase *tests)
{
    tcase_add_loop_test(tests, a_description_gives_its_quirks, 0, COUNT_OF(libraries));
}
