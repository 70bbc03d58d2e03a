/* Copies the pages that have been touched, in the arena's order of blocks, up to a budget. */
#include "mpi_shim/engine/memory/snapshot.h"

#include "mpi_shim/engine/memory/arena.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Copying this much takes about as long as forking a process with a few GiB of private memory. */
enum { BUDGET = 32 << 20 };

struct fs_page_run {
    char *start;
    int64_t bytes;
};

struct selection {
    struct fs_snapshot snapshot;
    const struct fs_segment *arenas;
    int descriptor;
    int64_t page_size;
    void *chosen;                /* a search tree of pages, since small blocks share them */
    char *hole_start, *hole_end; /* the untouched range that was found last */
};

static int by_address(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void keep_page(void *page) { (void)page; }

/* The first page from `page` on that any rank has touched. The file knows, even of pages in swap,
 * and skips a hole of any length in one call. Without the file, every page counts as touched. */
static char *next_touched(struct selection *selection, char *page)
{
    const struct fs_segment *arenas = selection->arenas;
    if (page < selection->hole_start || page >= selection->hole_end) {
        const off_t data = lseek(selection->descriptor, page - arenas->address, SEEK_DATA);
        if (data < 0 && errno != ENXIO)
            return page;
        selection->hole_start = page;
        selection->hole_end = arenas->address + (data < 0 ? arenas->size : data);
    }
    return selection->hole_end;
}

static void add_page(struct fs_snapshot *snapshot, char *page, int64_t bytes)
{
    const int64_t last = snapshot->run_count - 1;
    if (last >= 0 && snapshot->runs[last].start + snapshot->runs[last].bytes == page)
        snapshot->runs[last].bytes += bytes;
    else
        snapshot->runs[snapshot->run_count++] = (struct fs_page_run){page, bytes};
    snapshot->bytes += bytes;
}

static bool choose_pages(char *start, char *end, void *argument)
{
    struct selection *selection = argument;
    const int64_t page_size = selection->page_size;
    for (char *page = start - (uintptr_t)start % page_size; page < end;) {
        if (tfind(page, &selection->chosen, by_address)) {
            page += page_size;
            continue;
        }
        char *touched = next_touched(selection, page);
        if (touched == page) {
            if (selection->snapshot.bytes == BUDGET ||
                !tsearch(page, &selection->chosen, by_address))
                return false;
            add_page(&selection->snapshot, page, page_size);
        }
        page = touched == page ? page + page_size : touched;
    }
    return true;
}

struct fs_snapshot fs_snapshot_take(const struct fs_segment *arenas)
{
    struct selection selection = {.arenas = arenas,
                                  .descriptor = fs_segment_descriptor(arenas),
                                  .page_size = sysconf(_SC_PAGESIZE)};
    struct fs_snapshot *snapshot = &selection.snapshot;
    snapshot->runs = malloc(BUDGET / selection.page_size * sizeof *snapshot->runs);
    if (snapshot->runs)
        fs_arena_visit(choose_pages, &selection);
    tdestroy(selection.chosen, keep_page);

    char *to = snapshot->bytes == 0 ? MAP_FAILED
                                    : mmap(NULL, snapshot->bytes, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (to == MAP_FAILED) {
        free(snapshot->runs);
        return (struct fs_snapshot){0};
    }
    snapshot->copy = to;
    for (int64_t i = 0; i < snapshot->run_count; to += snapshot->runs[i++].bytes)
        memcpy(to, snapshot->runs[i].start, snapshot->runs[i].bytes);
    return *snapshot;
}

/* Moving the pages saves copying them again. fork.c says why this goes straight to the kernel. */
void fs_snapshot_install(struct fs_snapshot snapshot)
{
    char *from = snapshot.copy;
    for (int64_t i = 0; i < snapshot.run_count; from += snapshot.runs[i++].bytes) {
        const struct fs_page_run run = snapshot.runs[i];
        syscall(SYS_mremap, from, run.bytes, run.bytes, (long)(MREMAP_MAYMOVE | MREMAP_FIXED),
                run.start);
    }
    free(snapshot.runs);
}

void fs_snapshot_discard(struct fs_snapshot snapshot)
{
    if (snapshot.copy)
        munmap(snapshot.copy, snapshot.bytes);
    free(snapshot.runs);
}
