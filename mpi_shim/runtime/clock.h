/* Time, in nanoseconds. */
#ifndef FARSIDE_RUNTIME_CLOCK_H
#define FARSIDE_RUNTIME_CLOCK_H

#include <stdint.h>
#include <time.h>

#define FS_MICROSECOND INT64_C(1000)
#define FS_MILLISECOND INT64_C(1000000)
#define FS_SECOND INT64_C(1000000000)

static inline int64_t fs_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * FS_SECOND + now.tv_nsec;
}

static inline int64_t fs_clamp(int64_t time, int64_t least, int64_t most)
{
    return time < least ? least : time > most ? most : time;
}

static inline void fs_sleep(int64_t duration)
{
    nanosleep(&(struct timespec){duration / FS_SECOND, duration % FS_SECOND}, NULL);
}

/* Tells the processor that the caller is spinning. */
static inline void fs_relax(void)
{
#if defined __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("yield");
#endif
}

#endif
