#include "benchmarks/programs/catalog.h"

#define ADDRESS(name) &name,

const Benchmark *const catalog[] = {BENCHMARKS(ADDRESS) NULL};
