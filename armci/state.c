/* The library's shared state, and the report of a rank that is not in it. */
#include "armci/state.h"

#include "armci/link_warnings.h"

struct fs_armci fs_armci;

void fs_refuse_rank(const char *call, int proc)
{
    if (fs_armci.size == 0)
        fs_die("%s: called before ARMCI_Init or after ARMCI_Finalize", call);
    fs_die("%s: rank %d is out of range; the world group has ranks 0 to %d", call, proc,
           fs_armci.size - 1);
}
