# An installation finds its own parts by relative paths, so it can be staged or moved.
relative = $(shell realpath -m --relative-to='$1' '$2')
helper = $(call relative,$(bindir),$(pkglibexecdir))/$(shell echo farside-$1 | sed '$(transform)')
HELPER_RPATH = -Wl,-rpath,'$$ORIGIN/$(call relative,$(pkglibexecdir),$(libdir))'

tools/paths.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) tools && printf '#define %s "%s"\n' \
		SHIM_PATH '$(call relative,$(bindir),$(libdir))/libfarside_shim.so' \
		BENCH_PATH '$(call helper,bench)' INFO_PATH '$(call helper,info)' \
		CHECK_PATH '$(call helper,check)' REPORT_PATH '$(call helper,report)' >$@
BUILT_SOURCES = tools/paths.h
CLEANFILES += tools/paths.h

bin_PROGRAMS += farside
dist_man_MANS = tools/farside.1
farside_SOURCES = tools/farside.c
# The compiler is MPI's wrapper, which names libmpi on every link line.
farside_LDFLAGS = -Wl,--as-needed

farside_bench_LDFLAGS = $(HELPER_RPATH)

pkglibexec_PROGRAMS += farside-info farside-check
farside_info_SOURCES = tools/info.c tools/helper.c tools/helper.h
farside_info_LDADD = mpi_shim/libcore.la
farside_check_SOURCES = tools/check/backend.c tools/check/library.c tools/check/main.c \
	tools/check/samples.h tools/check/trials.h tools/check/verdict.c tools/check/verdict.h \
	tools/helper.c tools/helper.h
farside_check_LDADD = mpi_shim/libcore.la

include tools/report/Makefile.mk
