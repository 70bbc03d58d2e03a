# An installation finds its own parts by relative paths, so it can be staged or moved.
relative = $(shell realpath -m --relative-to='$1' '$2')
HELPER_RPATH = -Wl,-rpath,'$$ORIGIN/$(call relative,$(pkglibexecdir),$(libdir))'

# HELPER_NAME is what --program-suffix and its kin make of a helper's name, with %s for the command.
tools/paths.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) tools && printf '#define %s "%s"\n' \
		LIBRARY_FOLDER '$(call relative,$(bindir),$(libdir))' \
		HELPER_FOLDER '$(call relative,$(bindir),$(pkglibexecdir))' \
		HELPER_NAME "$$(echo farside-%s | sed '$(transform)')" >$@
BUILT_SOURCES = tools/paths.h
CLEANFILES += tools/paths.h

bin_PROGRAMS += farside
dist_man_MANS = tools/farside.1
farside_SOURCES = %D%/binary.c %D%/builds.c %D%/farside.c %D%/inspect.c %D%/process.c
farside_LDADD = mpi_shim/loader/libloader.la
farside_LDFLAGS = $(ONLY_NEEDED)

if SHARED
BENCH_IMPORTS = farside-bench.imports.o
INFO_IMPORTS = farside-info.imports.o
CHECK_IMPORTS = farside-check.imports.o
endif

farside_bench_LDADD += $(BENCH_IMPORTS) mpi_shim/loader/libloader.la
farside_bench_LDFLAGS = $(HELPER_RPATH) $(ONLY_NEEDED)
farside-bench.imports.o: $(farside_bench_OBJECTS)

pkglibexec_PROGRAMS += farside-info farside-check
farside_info_SOURCES = %D%/info.c %D%/helper.c
farside_info_LDADD = $(INFO_IMPORTS) mpi_shim/libcore.la
farside_info_LDFLAGS = $(ONLY_NEEDED)
farside-info.imports.o: $(farside_info_OBJECTS) mpi_shim/libcore.la
farside_check_SOURCES = %D%/check/backend.c %D%/check/figures.c %D%/check/library.c \
	%D%/check/main.c %D%/check/summary.c %D%/check/verdict.c %D%/helper.c
farside_check_LDADD = $(CHECK_IMPORTS) mpi_shim/libcore.la
farside_check_LDFLAGS = $(ONLY_NEEDED)
farside-check.imports.o: $(farside_check_OBJECTS) mpi_shim/libcore.la

include tools/report/Makefile.mk
