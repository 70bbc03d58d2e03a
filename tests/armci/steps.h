/* The program `steps` runs the steps that its command line names, in order, on every rank:
 *
 *     steps start strided_levels mutexes_exclude finish
 *
 * Starting and ending are steps like any other, so one launch can run many cases and cases.py can
 * spell out any life cycle. The lists below go by file. */
#ifndef FARSIDE_TESTS_ARMCI_STEPS_H
#define FARSIDE_TESTS_ARMCI_STEPS_H

#include "tests/armci/support.h"

/* clang-format off */

/* These hold on every path and for any number of ranks. The step `features` runs them all. */
#define FEATURES(X) \
    /* abi.c */ X(binary_layout) \
    /* layouts.c */ X(contiguous_sizes) X(strided_levels) X(strides_that_do_not_divide) \
    X(every_call_and_style) X(accumulate_types) X(accumulate_unaligned) X(streamed_patches) \
    X(zero_counts) X(strided_get_then_wait) X(local_copies) \
    /* vectors.c */ X(vector_duplicates) X(vector_across_allocations) X(vector_at_odd_addresses) \
    /* aliasing.c */ X(scale_inside_the_destination) X(sides_that_overlap) \
    X(a_gather_over_its_own_pointers) X(transfers_over_their_own_descriptors) \
    X(rmw_into_its_own_word) X(packing_in_place) \
    /* atomics.c */ X(single_values) X(rmw_operations) X(tickets_are_unique) \
    X(swaps_lose_nothing) X(contended_accumulates) X(rmw_against_accumulate) \
    /* ordering.c */ X(blocking_calls_keep_order) X(fences_complete_remotely) \
    X(barriers_publish_stores) X(barriers_complete_transfers) X(notifications) \
    X(flags_after_barrier) \
    /* handles.c */ X(idle_handles) X(one_handle_many_targets) X(ten_thousand_pending) \
    X(dropped_handles) X(a_put_behind_a_get) \
    /* mutexes.c */ X(mutexes_exclude) X(mutexes_are_independent) X(mutexes_are_fair) \
    X(mutex_sets_on_groups) X(trylock_has_one_winner) \
    /* groups.c */ X(world_group) X(disjoint_groups_in_one_call) X(groups_without_the_others) \
    X(outside_a_group) X(default_and_child_groups) X(split_and_dup) \
    X(communicators_are_the_programs) X(empty_blocks_on_groups) \
    X(disjoint_groups_allocate_at_once) X(a_groups_communicator_is_being_duplicated) \
    /* memory.c */ X(empty_blocks) X(uneven_blocks) X(memory_devices) \
    X(own_pointer_as_remote_address) X(nodes_partition_the_ranks) X(node_mates_share_memory) \
    /* messages.c */ X(send_and_receive) X(broadcasts) X(messages_within_groups) X(binary_trees) \
    X(timer_counts_seconds) \
    /* reductions.c */ X(reductions) X(selections)

/* These need a certain path, setting or moment, or take long. */
#define OTHER_STEPS(X) \
    /* steps.c */ X(features) \
    /* ordering.c */ X(flags_seen_by_spinning) X(flags_follow_private_data) \
    /* mutexes.c */ X(hold_too_many_mutexes) \
    /* handles.c */ X(calls_return_before_target_answers) \
    /* lifecycle.c */ X(start) X(finish) X(verdict) X(traffic) X(mpi_init) X(mpi_init_single) X(mpi_init_multiple) \
    X(mpi_init_unwrapped) X(mpi_finalize) X(init) X(init_args) X(init_threads) X(finalize) \
    X(msg_init) X(msg_finalize) X(nested_inits) X(repeated_inits) X(sub_communicators) \
    X(finalize_at_exit) X(leave_things_alive) X(level_is_single) \
    X(only_odd_ranks) X(only_the_first_host) X(two_groups_in_turn) \
    /* endings.c */ X(report_error) X(abort_by_message) X(finalize_alone_then_abort) X(get_killed) \
    X(lag_in_collectives) \
    /* progress.c */ X(target_computes) X(target_sleeps) X(target_in_barrier) X(target_in_receive) \
    X(no_thread) X(one_thread) X(sleepers_use_no_processor) X(keep_a_mutex_waiting) \
    X(outlast_the_timeout) \
    /* threads.c */ X(threads_draw_tickets) X(threads_share_a_mutex) X(threads_alternate_between_blocks) X(threads_on_one_rank) \
    /* model.c */ X(random_program) \
    /* volume.c */ X(mutual_patches) X(long_scaled_sums) X(queued_sums_keep_their_rounding) \
    X(flood_a_sleeper) X(fill_128_mib) X(patch_over_2_gib) \
    X(segments_gigabytes_apart) \
    /* allocations.c */ X(live_allocations) X(live_allocations_until_refused) \
    X(allocate_and_free) X(freed_memory_returns) X(impossible_allocations) \
    X(shared_memory_is_private) X(over_a_million_allocations) \
    /* shortages.c */ X(limit_descriptors) X(use_up_descriptors) X(limit_address_space) \
    X(squeeze_address_space) X(limit_file_size) X(refuse_large_stacks) \
    X(connect_everyone) \
    X(limit_locked_memory) X(forbid_threads) \
    /* wire.c */ X(change_host) X(set_signal_handlers) X(signal_handlers_survive) \
    X(leave_ipc_namespace) X(shrink_dev_shm) X(idle_sockets_are_left_alone) \
    X(note_descriptors) X(hang_up_the_wire) X(a_stopped_target_is_reached) \
    X(blocks_in_the_same_place) X(rows_across_two_pieces) X(a_long_put_from_read_only_memory) \
    X(idle_connections_are_closed)

#define DECLARE_STEP(name) void name(void);
FEATURES(DECLARE_STEP)
OTHER_STEPS(DECLARE_STEP)

/* clang-format on */

#endif
