noinst_LTLIBRARIES += strided/libstrided.la strided/libportable.la
strided_libstrided_la_SOURCES = strided/contents.c strided/contents.h strided/cursor.c \
	strided/cursor.h strided/decode.c strided/decode.h strided/element.h strided/from_mpi.c \
	strided/from_mpi.h strided/kernel.c strided/kernel.h strided/layout.c strided/layout.h \
	strided/predefined.c strided/predefined.h strided/shape.c strided/shape.h strided/to_mpi.c \
	strided/to_mpi.h
strided_libstrided_la_LIBADD = strided/libportable.la

# The kernels are compiled once for each instruction set.
KERNEL_SOURCES = strided/kernel_set.c strided/copy_rows.h strided/short_float.h
KERNEL_CFLAGS = $(AM_CFLAGS) -fopenmp-simd -ffp-contract=off
strided_libportable_la_SOURCES = $(KERNEL_SOURCES)
strided_libportable_la_CFLAGS = $(KERNEL_CFLAGS)

if X86_64
noinst_LTLIBRARIES += strided/libavx2.la strided/libavx512.la
strided_libstrided_la_LIBADD += strided/libavx2.la strided/libavx512.la
strided_libavx2_la_SOURCES = $(KERNEL_SOURCES)
strided_libavx2_la_CFLAGS = $(KERNEL_CFLAGS) -DFS_KERNEL_SET=fs_kernels_avx2 -mavx2
strided_libavx512_la_SOURCES = $(KERNEL_SOURCES)
strided_libavx512_la_CFLAGS = $(KERNEL_CFLAGS) -DFS_KERNEL_SET=fs_kernels_avx512 \
	-mavx512f -mavx512bw -mavx512dq -mavx512vl
endif
