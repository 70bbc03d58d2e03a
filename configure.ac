AC_PREREQ([2.69])
AC_INIT([Farside], [0.1.0], [], [farside])
AC_CONFIG_SRCDIR([armci/include/armci.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC([mpicc cc])
AM_PROG_AR
LT_INIT([pic-only])
AC_CANONICAL_HOST
PKG_PROG_PKG_CONFIG

AC_CHECK_HEADER([mpi.h], [], [AC_MSG_ERROR([$CC has no mpi.h. Install libmpich-dev or \
libopenmpi-dev, and give its compiler: CC=mpicc.mpich or CC=mpicc.openmpi])])
AC_CHECK_FUNC([MPI_Rget], [], [AC_MSG_ERROR([$CC cannot link an MPI-3 program. Install \
libmpich-dev or libopenmpi-dev])])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.1], [],
    [AC_MSG_ERROR([hwloc 2.1 or later is missing. Install libhwloc-dev and pkg-config])])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AC_SEARCH_LIBS([dlsym], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
