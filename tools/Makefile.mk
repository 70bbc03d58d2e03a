# An installation finds its own parts by relative paths, so it can be staged or moved.
relative = $(shell realpath -m --relative-to='$1' '$2')
helper = $(call relative,$(bindir),$(pkglibexecdir))/$(shell echo farside-$1 | sed '$(transform)')
HELPER_RPATH = -Wl,-rpath,'$$ORIGIN/$(call relative,$(pkglibexecdir),$(libdir))'

bin_PROGRAMS += farside
farside_SOURCES = tools/farside.c
farside_CPPFLAGS = $(AM_CPPFLAGS) \
	-DSHIM_PATH='"$(call relative,$(bindir),$(libdir))/libfarside_shim.so"' \
	-DBENCH_PATH='"$(call helper,bench)"' -DINFO_PATH='"$(call helper,info)"' \
	-DCHECK_PATH='"$(call helper,check)"'
# The compiler is MPI's wrapper, which names libmpi on every link line.
farside_LDFLAGS = -Wl,--as-needed

farside_bench_LDFLAGS = $(HELPER_RPATH)
