"""Each bad call of misuse.c ends the job with one line, and with nothing written."""

import re
from collections.abc import Iterator

from runner import MESSAGES, NATIVE, SHARED, Job, Place, Setup, Test, require

WRITTEN = "a protected page was written"

# The call that the line must name, and what its cause must mention.
CALLS = {
    "put_before_init": ("ARMCI_Put", "ARMCI_Init"),
    "malloc_before_init": ("ARMCI_Malloc", "ARMCI_Init"),
    "fence_after_finalize": ("ARMCI_Fence", "ARMCI_Init|ARMCI_Finalize"),
    "rank_too_high": ("ARMCI_PutS", r"rank \d"),
    "rank_negative": ("ARMCI_NbGet", "-5"),
    "fence_rank": ("ARMCI_Fence", "77"),
    "notify_rank": ("armci_notify", "77"),
    "private_address": ("ARMCI_Put", "allocation"),
    "freed_address": ("ARMCI_GetValueInt", "allocation"),
    "one_byte_over": ("ARMCI_Put", "allocation"),
    "last_row_over": ("ARMCI_PutS", "allocation"),
    "get_over": ("ARMCI_GetS", "allocation"),
    "extent_overflows": ("ARMCI_PutS", "allocation|large|overflow"),
    "negative_bytes": ("ARMCI_Get", "-8"),
    "negative_count": ("ARMCI_PutS", "-3"),
    "negative_levels": ("ARMCI_GetS", "-1"),
    "too_many_levels": ("ARMCI_PutS", "9"),
    "null_buffer": ("ARMCI_Put", "NULL|null"),
    "last_put_segment": ("ARMCI_PutV", "allocation"),
    "last_get_segment": ("ARMCI_GetV", "allocation"),
    "last_vector_length": ("ARMCI_NbAccV", "-4"),
    "last_vector_fraction": ("ARMCI_AccV", r"\b6\b"),
    "flag_outside": ("ARMCI_Put_flag", "allocation"),
    "accumulate_type": ("ARMCI_Acc", "66"),
    "accumulate_fraction": ("ARMCI_AccS", "12"),
    "rmw_operation": ("ARMCI_Rmw", "44"),
    "rmw_over": ("ARMCI_Rmw", "allocation"),
    "negative_size": ("ARMCI_Malloc", "-16"),
    "free_private": ("ARMCI_Free", "alloc"),
    "no_mutexes": ("ARMCI_Lock", "mutex"),
    "mutex_number": ("ARMCIX_Lock_hdl", "33"),
    "mutex_not_held": ("ARMCIX_Unlock_hdl", "h[eo]ld"),
    "negative_mutexes": ("ARMCI_Create_mutexes", "-2"),
    "group_stranger": ("ARMCI_Group_create", "55"),
    "group_repeat": ("ARMCI_Group_create", "twice|more than once|repeat"),
    "group_rank": ("ARMCI_Absolute_id", "55"),
    "reduction_operator": ("armci_msg_igop", "avg%s"),
    "bitwise_doubles": ("armci_msg_dgop", "&"),
    "reduction_type": ("armci_msg_gop_scope", "99"),
    "scope": ("armci_msg_bcast_scope", "88"),
    "broadcast_root": ("armci_msg_bcast", "77"),
    "node_number": ("armci_domain_nprocs", "77"),
}
# These matter on every path, since each path writes in its own way.
PARTLY_GOOD = ["last_row_over", "last_put_segment", "last_get_segment", "flag_outside"]


def refusal(name: str, ranks: int, place: Place) -> Test:
    function, cause = CALLS[name]
    line = f"^farside: rank {ranks - 1}: {function}: .*({cause})"
    job = Job("tests/armci/misuse", ranks, place, [name], expect=line, fails=True)

    def run(setup: Setup) -> None:
        result = job.run(setup)
        require(WRITTEN not in result.output, result)
        require(len(re.findall("^farside: ", result.output, re.MULTILINE)) == 1, result)

    return Test(job.test().name, run)


def tests() -> Iterator[Test]:
    for name in CALLS:
        yield refusal(name, 2, SHARED)
    for name in PARTLY_GOOD:
        yield refusal(name, 2, MESSAGES.tiny())
        yield refusal(name, 2, NATIVE)
    # The protection does notice a write.
    for name, place in [("good_put", SHARED), ("good_put", MESSAGES.tiny()), ("good_get", SHARED)]:
        yield Job("tests/armci/misuse", 2, place, [name], expect=WRITTEN, fails=True).test()
