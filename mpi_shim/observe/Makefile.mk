mpi_shim_libcore_la_SOURCES += mpi_shim/observe/layer.c mpi_shim/observe/layer.h \
	mpi_shim/observe/library_call.c mpi_shim/observe/library_call.h \
	mpi_shim/observe/library_window.c mpi_shim/observe/library_window.h \
	mpi_shim/observe/profile.c mpi_shim/observe/profile.h
mpi_shim_libcore_la_SOURCES += mpi_shim/observe/record/caller.c mpi_shim/observe/record/caller.h \
	mpi_shim/observe/record/figures.c mpi_shim/observe/record/figures.h \
	mpi_shim/observe/record/live_windows.c mpi_shim/observe/record/live_windows.h \
	mpi_shim/observe/record/pending.c mpi_shim/observe/record/pending.h \
	mpi_shim/observe/record/site.c mpi_shim/observe/record/site.h \
	mpi_shim/observe/record/span.c mpi_shim/observe/record/span.h \
	mpi_shim/observe/record/store.c mpi_shim/observe/record/store.h \
	mpi_shim/observe/record/windows.c mpi_shim/observe/record/windows.h \
	mpi_shim/observe/record/writer.c mpi_shim/observe/record/writer.h mpi_shim/runtime/tags.h

# `farside report` is built from these too, so they use no MPI.
SUMMARY_FILES = mpi_shim/observe/format/format.h mpi_shim/observe/format/reader.c \
	mpi_shim/observe/format/reader.h mpi_shim/observe/format/symbols.c \
	mpi_shim/observe/format/symbols.h mpi_shim/observe/summary/label.c \
	mpi_shim/observe/summary/label.h mpi_shim/observe/summary/print.c \
	mpi_shim/observe/summary/print.h mpi_shim/observe/summary/summary.c \
	mpi_shim/observe/summary/summary.h mpi_shim/runtime/text.c mpi_shim/runtime/text.h
mpi_shim_libcore_la_SOURCES += $(SUMMARY_FILES)
