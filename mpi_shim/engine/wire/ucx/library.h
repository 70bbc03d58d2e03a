/* UCX's functions. The library is loaded only when a job needs a wire, so they are reached through
 * pointers: ucx.ucp_worker_progress(worker). */
#ifndef FARSIDE_ENGINE_WIRE_UCX_LIBRARY_H
#define FARSIDE_ENGINE_WIRE_UCX_LIBRARY_H

#include <stdbool.h>

/* UCX 1.22's headers draw this warning, where they are not among the system's. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#include <ucp/api/ucp.h>
#include <ucs/debug/log_def.h>
#pragma GCC diagnostic pop

/* clang-format off */
#define FS_UCX_FUNCTIONS(X) \
    X(ucp_config_read) X(ucp_config_modify) X(ucp_config_print) X(ucp_config_release) \
    X(ucp_get_version_string) X(ucp_init_version) X(ucp_cleanup) X(ucp_context_print_info) \
    X(ucp_worker_create) X(ucp_worker_destroy) X(ucp_worker_query) X(ucp_worker_release_address) \
    X(ucp_worker_progress) X(ucp_worker_get_efd) X(ucp_worker_arm) \
    X(ucp_worker_set_am_recv_handler) X(ucp_ep_create) X(ucp_ep_close_nbx) \
    X(ucp_am_send_nbx) X(ucp_request_check_status) X(ucp_request_free) \
    X(ucp_mem_map) X(ucp_mem_unmap) X(ucp_rkey_pack) X(ucp_rkey_buffer_release) \
    X(ucp_ep_rkey_unpack) X(ucp_rkey_destroy) X(ucp_put_nbx) X(ucp_get_nbx) X(ucp_ep_flush_nbx) \
    X(ucp_ep_evaluate_perf) \
    X(ucs_status_string) X(ucs_log_push_handler) X(ucs_log_pop_handler)
/* clang-format on */

#define FS_UCX_POINTER(name) __typeof__(name) *(name);
extern struct fs_ucx_functions {
    FS_UCX_FUNCTIONS(FS_UCX_POINTER)
} fs_ucx_functions;
#define ucx fs_ucx_functions

/* Uses the copy that the process has loaded already, if there is one. False if there is none to be
 * had; see fs_ucx_failure. */
bool fs_ucx_load(void);
/* These two load nothing. The version is 100 * major + minor. It is that of the copy that is
 * loaded, or else of the one that Farside was built with, or 0 if there is neither. */
unsigned fs_ucx_version(void);
const char *fs_ucx_why_missing(void);

/* While UCX starts or stops, its warnings and errors go to Farside's log, and not to the program's
 * output. */
void fs_ucx_intercept_log(bool on);

/* Notes why UCX cannot be used, with what it has itself said on the matter. Only the first reason
 * since fs_ucx_forget_failure is kept. Returns false. */
bool fs_ucx_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Null if there has been none. */
const char *fs_ucx_failure(void);
void fs_ucx_forget_failure(void);

#endif
