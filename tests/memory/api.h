/* What the cases need of an API. One program gets it from MPI and the other from ARMCI. */
#ifndef FARSIDE_TESTS_MEMORY_API_H
#define FARSIDE_TESTS_MEMORY_API_H

#include "tests/harness/harness.h"
#include "tests/harness/process.h"

#include <mpi.h>

enum { MIB = 1 << 20 };

/* This rank's part of memory that every rank can reach. */
struct block {
    char *mine;
    char *next; /* the next rank's part, if loads and stores reach it */
    MPI_Win win;
    void **parts;
};

/* All but api_read and api_write are collective. */
void api_start(void);
void api_finish(void);
struct block api_allocate(size_t bytes);
void api_free(struct block block);
/* The first byte of a rank's part. */
char api_read(struct block block, int rank);
/* Puts bytes at the start of a rank's part, and completes that. */
void api_write(struct block block, int rank, const char *from, int bytes);
/* Each API has several calls that order all ranks, and TEST_SYNC picks one by its number. */
void api_synchronize(struct block block);

/* A program runs the cases of whichever files it links. */
void case_add(struct test_case one);
#define CASE(name)                                            \
    static void name(void);                                   \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        case_add((struct test_case)TEST_CASE(name));          \
    }                                                         \
    static void name(void)

#endif
