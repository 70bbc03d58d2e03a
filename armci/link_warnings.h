/* What the linker says to a program that was compiled for another ABI than this library.
 *
 * armci.h makes each program refer to a symbol that names its ABI. The GNU linkers print a section
 * called .gnu.warning.SYMBOL wherever SYMBOL is referred to. Include this in one file, which every
 * static link takes. */
#ifndef FARSIDE_ARMCI_LINK_WARNINGS_H
#define FARSIDE_ARMCI_LINK_WARNINGS_H

#include "config.h"

#define WARN_PROGRAMS_FOR(abi, title)                                                              \
    static const char warning_for_##abi[]                                                          \
        __attribute__((used, section(".gnu.warning.farside_program_for_" #abi))) =                 \
            "farside: this libarmci was built for " FS_BUILT_TITLE ", but the program uses " title \
            ", and will not start; link with `pkg-config --libs farside-armci-" #abi "`";

#ifndef FS_BUILT_FOR_mpich
WARN_PROGRAMS_FOR(mpich, "MPICH")
#endif
#ifndef FS_BUILT_FOR_openmpi
WARN_PROGRAMS_FOR(openmpi, "Open MPI")
#endif
#ifndef FS_BUILT_FOR_standard
WARN_PROGRAMS_FOR(standard, "MPI's standard ABI")
#endif

#endif
