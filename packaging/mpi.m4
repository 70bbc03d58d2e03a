dnl What configure finds out about MPI: this build's ABI and library, and the other ABIs to build for.

dnl FS_ABI_OF_CC(VARIABLE): sets it to the ABI of $CC's mpi.h, or to nothing if $CC cannot link MPI.
dnl mpi_shim/loader/abi_kind.c tells the same from a library.
AC_DEFUN([FS_ABI_OF_CC], [
$1=
for fs_pair in MPI_ABI_VERSION:standard OPEN_MPI:openmpi MPICH_VERSION:mpich MPI_VERSION:other; do
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>
        #ifndef ${fs_pair%:*}
        #error
        #endif]], [[return MPI_Win_sync(MPI_WIN_NULL);]])], [$1=${fs_pair#*:}; break])
done])

AC_DEFUN([FS_THIS_MPI], [
AC_MSG_CHECKING([the ABI of $CC])
FS_ABI_OF_CC([MPI_ABI])
AC_MSG_RESULT([${MPI_ABI:-none}])
AS_CASE([$MPI_ABI], [mpich], [fs_title=MPICH], [openmpi], [fs_title='Open MPI'],
    [standard], [fs_title="MPI's standard ABI"], [other], [fs_title='another MPI'],
    [AC_MSG_ERROR([$CC cannot link an MPI-3 program. Install libmpich-dev or libopenmpi-dev])])
AC_SUBST([MPI_ABI])
AC_DEFINE_UNQUOTED([FS_BUILT_ABI], [AS_TR_CPP([FS_ABI_$MPI_ABI])], [The ABI of this build.])
AC_DEFINE_UNQUOTED([FS_BUILT_TITLE], ["$fs_title"], [The same, as a sentence has it.])
AH_TEMPLATE([FS_BUILT_FOR_mpich], [Defined in a build for MPICH's ABI.])
AH_TEMPLATE([FS_BUILT_FOR_openmpi], [Defined in a build for Open MPI's ABI.])
AH_TEMPLATE([FS_BUILT_FOR_standard], [Defined in a build for MPI's standard ABI.])
AC_DEFINE_UNQUOTED([FS_BUILT_FOR_$MPI_ABI])

AC_MSG_CHECKING([for the library of $CC])
AC_LANG_CONFTEST([AC_LANG_CALL([], [PMPI_Win_sync])])
fs_file=$(LC_ALL=C $CC $CFLAGS $LDFLAGS conftest.c $LIBS -o conftest -Wl,--trace-symbol=PMPI_Win_sync 2>&1 |
    sed -n 's/^\(.*: \)\{0,1\}\(.*\): \(shared \)\{0,1\}definition of PMPI_Win_sync.*/\2/p' | sed 1q)
rm -f conftest conftest.c
test -f "$fs_file" || AC_MSG_ERROR([$CC does not link MPI as a shared library, which Farside needs])
fs_soname=$($OBJDUMP -p "$fs_file" | sed -n 's/^ *SONAME *//p')
fs_file=$(realpath "$fs_file")
test -z "$fs_soname" || fs_file=${fs_file%/*}/$fs_soname
AC_MSG_RESULT([$fs_file])
AC_DEFINE_UNQUOTED([FS_BUILT_LIBRARY], ["$fs_file"], [The MPI for a process that has none.])])

dnl Sets OTHER_MPIS to a word ABI=WRAPPER for each further build.
AC_DEFUN([FS_OTHER_MPIS], [
AC_ARG_WITH([other-mpis], [AS_HELP_STRING([--with-other-mpis=MPICC,...],
    [also build for the ABIs of these wrappers (by default, of those that are found)])])
fs_named=no
AS_CASE([$cross_compiling,${with_other_mpis:-yes}],
    [*,no | yes,yes], [fs_wrappers=],
    [no,yes], [fs_wrappers="${MPICC%/*}/mpicc_abi mpicc mpicc_abi mpicc.mpich mpicc.openmpi"],
    [fs_named=yes fs_wrappers=$(echo "$with_other_mpis" | tr , ' ')])
OTHER_MPIS= fs_own_cc=$CC
for fs_wrapper in $fs_wrappers; do
    fs_abi=
    AS_IF([CC=$(command -v "$fs_wrapper")], [FS_ABI_OF_CC([fs_abi])])
    AS_CASE(["$fs_named,$fs_abi, $MPI_ABI= $OTHER_MPIS"],
        [yes,,*], [AC_MSG_ERROR([--with-other-mpis: $fs_wrapper is missing, or cannot link MPI])],
        [no,,*], [],
        [yes,*" $fs_abi="*], [AC_MSG_NOTICE([the build for $fs_abi serves $CC too])],
        [no,*" $fs_abi="*], [],
        [OTHER_MPIS="$OTHER_MPIS $fs_abi=$(realpath -s "$CC")"])
done
CC=$fs_own_cc
AC_MSG_NOTICE([building for $MPI_ABI=$MPICC$OTHER_MPIS])
AC_SUBST([OTHER_MPIS])])
