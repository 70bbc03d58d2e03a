# `farside bench` runs this program. benchmarks/compare builds the same sources for the peers.
pkglibexec_PROGRAMS += farside-bench
farside_bench_SOURCES = \
	benchmarks/core/benchmark.h benchmarks/core/clock.h \
	benchmarks/core/data.c benchmarks/core/data.h \
	benchmarks/core/job.c benchmarks/core/job.h \
	benchmarks/core/main.c \
	benchmarks/core/measure.c benchmarks/core/measure.h \
	benchmarks/core/options.c benchmarks/core/options.h \
	benchmarks/core/report.c benchmarks/core/report.h \
	benchmarks/core/status.c benchmarks/core/status.h \
	benchmarks/programs/allocation.c \
	benchmarks/programs/at_work.c \
	benchmarks/programs/catalog.c benchmarks/programs/catalog.h \
	benchmarks/programs/contiguous.c \
	benchmarks/programs/counters.c \
	benchmarks/programs/halo.c \
	benchmarks/programs/live_blocks.c \
	benchmarks/programs/locks.c \
	benchmarks/programs/messages.c \
	benchmarks/programs/overhead.c \
	benchmarks/programs/overlap.c \
	benchmarks/programs/process.c benchmarks/programs/process.h \
	benchmarks/programs/scattered.c \
	benchmarks/programs/strided.c \
	benchmarks/programs/transfer.c benchmarks/programs/transfer.h
farside_bench_LDADD = libarmci.la -lm

EXTRA_DIST += benchmarks/ga-workload.c benchmarks/compare \
	benchmarks/comparison/__init__.py benchmarks/comparison/contenders.py \
	benchmarks/comparison/figures.py benchmarks/comparison/picture.py \
	benchmarks/comparison/runs.py benchmarks/comparison/suite.py benchmarks/comparison/tools.py \
	tests/benchmarks/cases.py tests/benchmarks/lossy.c
