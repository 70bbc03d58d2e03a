/* Preloaded to plant the fault that TEST_FAULT names, which the random program must then find. */
#include <armci.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool planted(const char *fault)
{
    const char *chosen = getenv("TEST_FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

/* One guarded increment in ten is never stored. */
int ARMCI_PutValueLong(long value, void *dst, int proc)
{
    static int calls;
    return planted("lost-update") && ++calls % 10 == 0 ? 0 : PARMCI_PutValueLong(value, dst, proc);
}

/* A small put, held back until the next put or fence so that other calls overtake it. */
static struct {
    char data[256];
    void *dst;
    int bytes, proc;
} held;

static void release(void)
{
    if (held.bytes)
        PARMCI_Put(held.data, held.dst, held.bytes, held.proc);
    held.bytes = 0;
}

int ARMCI_Put(void *src, void *dst, int bytes, int proc)
{
    release();
    if (!planted("reordering") || bytes > (int)sizeof held.data)
        return PARMCI_Put(src, dst, bytes, proc);
    memcpy(held.data, src, (size_t)bytes);
    held.dst = dst;
    held.bytes = bytes;
    held.proc = proc;
    return 0;
}

void ARMCI_Fence(int proc)
{
    release();
    PARMCI_Fence(proc);
}

void ARMCI_AllFence(void)
{
    release();
    if (!planted("early-fence"))
        PARMCI_AllFence();
}
