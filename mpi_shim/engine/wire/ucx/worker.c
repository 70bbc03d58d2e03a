/* Configures UCX for the wire, and creates the context and the worker. */
#include "mpi_shim/engine/wire/ucx/worker.h"

#include "mpi_shim/engine/wire/ucx/ports.h"
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/settings.h"
#include "mpi_shim/runtime/text.h"
#include "mpi_shim/runtime/thread.h"

#include <net/if.h>
#include <stdlib.h>
#include <string.h>

struct fs_ucx_worker fs_ucx_worker;
struct fs_ucx_site fs_ucx_site;

/* From this version on, a transport's setting is modified under its full name. */
enum { FIRST_WITH_PREFIXES = 117 };
/* From this version on, a put or get can be given memory that is registered already. */
enum { FIRST_WITH_HANDLES = 114 };
/* The default protocols of these versions have no RDMA read for a connection that reports failures.
 * Their older protocols do. */
enum { FIRST_WITHOUT_READS = 116, LAST_WITHOUT_READS = 118 };

static bool is_set_by_user(const char *prefix, const char *name)
{
    char variable[64];
    snprintf(variable, sizeof variable, "UCX_%s%s", prefix, name);
    return getenv(variable) != NULL;
}

/* A setting that this version or build of UCX lacks is passed over. */
static void prefer(ucp_config_t *config, const char *prefix, const char *name, const char *value)
{
    char full[64];
    snprintf(full, sizeof full, "%s%s", fs_ucx_version() < FIRST_WITH_PREFIXES ? "" : prefix, name);
    if (!is_set_by_user(prefix, name))
        ucx.ucp_config_modify(config, full, value);
}

static bool lists_only_interfaces(char *devices)
{
    for (char *name; (name = strsep(&devices, ","));)
        if (!if_nametoindex(name))
            return false;
    return true;
}

/* Only UCX knows which files it has read, so its own listing of the settings is searched. */
static struct fs_ucx_site read_site(const ucp_config_t *config)
{
    struct fs_ucx_site site = {.sets_transports = is_set_by_user("", "TLS"),
                               .sets_devices = is_set_by_user("", "NET_DEVICES")};
    char *text = NULL, value[256];
    size_t bytes;
    FILE *stream = open_memstream(&text, &bytes);
    if (!stream)
        return site;
    ucx.ucp_config_print(config, stream, NULL, UCS_CONFIG_PRINT_CONFIG);
    fclose(stream);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (sscanf(line, "UCX_TLS=%255s", value) == 1 && strcmp(value, "all") != 0)
            site.sets_transports = true;
        if (sscanf(line, "UCX_NET_DEVICES=%255s", value) == 1 && strcmp(value, "all") != 0) {
            site.sets_devices = true;
            site.excludes_adapters = lists_only_interfaces(value);
        }
    }
    free(text);
    return site;
}

static void configure_adapters(ucp_config_t *config)
{
    const unsigned version = fs_ucx_version();
    if (version >= FIRST_WITHOUT_READS && version <= LAST_WITHOUT_READS)
        ucx.ucp_config_modify(config, "PROTO_ENABLE", "n");
    /* When UCX registers a caller's memory itself, a failure loses the transfer. So rma.c does. */
    char threshold[16] = "inf";
    fs_ucx_worker.moves_in_place = version >= FIRST_WITH_HANDLES;
    if (fs_ucx_worker.moves_in_place)
        snprintf(threshold, sizeof threshold, "%d", FS_UCX_IN_PLACE_BYTES);
    prefer(config, "", "ZCOPY_THRESH", threshold);
}

static void configure(ucp_config_t *config, struct fs_ucx_plan plan)
{
    /* UCX's other kind of shared memory needs room in /dev/shm, which a container may lack. */
    static const char *const transports[] = {
        [FS_SHARED_MEMORY] = "sysv", [FS_ADAPTERS] = "ib", [FS_TCP] = "tcp"};
    fs_ucx_site = read_site(config);
    if (plan.overrides || !fs_ucx_site.sets_transports)
        ucx.ucp_config_modify(config, "TLS", transports[plan.network]);
    if (plan.overrides || !fs_ucx_site.sets_devices)
        ucx.ucp_config_modify(config, "NET_DEVICES", plan.devices[0] ? plan.devices : "all");
    ucx.ucp_config_modify(config, "RNDV_THRESH", "inf");
    /* Checking on idle peers would wake the thread, and end the job when a link is down for a
     * while. A peer that dies hangs up, and the launcher notices a host that does. */
    prefer(config, "", "KEEPALIVE_INTERVAL", "inf");
    prefer(config, "TCP_", "KEEPIDLE", "inf");

    /* A message in several segments costs an allocation and a copy to put together. */
    char segment[16];
    snprintf(segment, sizeof segment, "%d", FS_UCX_MESSAGE_BYTES + 256);
    if (!is_set_by_user("TCP_", "TX_SEG_SIZE") && !is_set_by_user("TCP_", "RX_SEG_SIZE")) {
        prefer(config, "TCP_", "TX_SEG_SIZE", segment);
        prefer(config, "TCP_", "RX_SEG_SIZE", segment);
    }
    /* Below this threshold, a send goes straight into the socket and needs no request. */
    if (plan.network == FS_TCP)
        prefer(config, "", "ZCOPY_THRESH", "inf");
    /* Connecting to a host that is silent must not block. */
    prefer(config, "TCP_", "CONN_NB", "y");
    /* A socket that is bound before it connects takes one of the host's 28,000 ports for itself. */
    prefer(config, "TCP_", "EP_BIND_SRC_ADDR", "no");
    /* A notice of idle.c must not overtake a message. */
    if (plan.network == FS_TCP)
        ucx.ucp_config_modify(config, "MAX_EAGER_RAILS", "1");

    /* A cache of registrations would keep a freed window's key alive, and needs hooks in the
     * program's memory calls. */
    ucx.ucp_config_modify(config, "RCACHE_ENABLE", "n");
    if (fs_ucx_version() < FIRST_WITH_PREFIXES)
        ucx.ucp_config_modify(config, "REG_METHODS", "direct");
    /* UCX stops watching an interface that has no endpoint. An arrival there wakes the thread only
     * once, which may not be enough for a new connection. Adapters have too many interfaces to
     * watch them all, and are polled once more after arming. */
    if (plan.network == FS_ADAPTERS)
        configure_adapters(config);
    else
        ucx.ucp_config_modify(config, "ADAPTIVE_PROGRESS", "n");
}

static bool succeeds(ucs_status_t status, const char *what)
{
    return status == UCS_OK || fs_ucx_fail("cannot %s (%s)", what, ucx.ucs_status_string(status));
}

static bool open_context(struct fs_ucx_plan plan)
{
    ucp_config_t *config;
    if (!succeeds(ucx.ucp_config_read(NULL, NULL, &config), "read the UCX_ settings"))
        return false;
    configure(config, plan);
    fs_ucx_worker.network = plan.network;
    fs_ucx_worker.has_rma = fs_settings.rdma_threshold == FS_AUTO ? plan.network == FS_ADAPTERS
                                                                  : fs_settings.rdma_threshold > 0;
    const ucp_params_t parameters = {.field_mask = UCP_PARAM_FIELD_FEATURES |
                                                   UCP_PARAM_FIELD_ESTIMATED_NUM_EPS,
                                     .features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP |
                                                 (fs_ucx_worker.has_rma ? UCP_FEATURE_RMA : 0),
                                     .estimated_num_eps = fs_job.size};
    /* The copy in use may be older than our headers, and would warn of that. */
    const unsigned version = fs_ucx_version();
    const ucs_status_t status = ucx.ucp_init_version(version / 100, version % 100, &parameters,
                                                     config, &fs_ucx_worker.context);
    ucx.ucp_config_release(config);
    return succeeds(status, "start UCX");
}

/* UCX 1.13 tells which transports it has only in a text, with a line such as
 * "# resource 0 : md 0 dev 0 flags -- tcp/eth0" for each. */
static void note_transports(void)
{
    char *text = NULL, *list = fs_ucx_worker.transports, name[64], adapter[64] = "";
    size_t bytes;
    FILE *stream = open_memstream(&text, &bytes);
    if (!stream)
        return;
    ucx.ucp_context_print_info(fs_ucx_worker.context, stream);
    fclose(stream);
    fs_ucx_worker.has_only_sockets = true;
    for (const char *line = text; (line = strstr(line, " flags ")); line++) {
        if (sscanf(line, " flags %*s %63s", name) != 1 || strncmp(name, "self/", 5) == 0)
            continue;
        fs_ucx_worker.has_only_sockets &= strncmp(name, "tcp/", 4) == 0;
        fs_append(list, sizeof fs_ucx_worker.transports, "%s%s", *list ? " " : "", name);
        /* An adapter's devices, and no others, are named with their port. Its lines are adjacent.
         */
        const char *device = name + strcspn(name, "/");
        const int length = (int)strcspn(device, ":") + 1;
        if (strchr(device, ':') && strncmp(device, adapter, length) != 0) {
            snprintf(adapter, sizeof adapter, "%.*s", length, device);
            fs_ucx_worker.adapters++;
        }
    }
    free(text);
}

/* A context for adapters has UCX's handlers for puts and gets, which must not get a TCP port. */
static bool suits_network(void)
{
    note_transports();
    if (fs_ucx_worker.network != FS_ADAPTERS || fs_ucx_worker.adapters > 0)
        return true;
    fs_ucx_site.excludes_adapters = true;
    return fs_ucx_fail("UCX_TLS and UCX_NET_DEVICES leave no adapter that UCX can use");
}

static bool open_worker(void)
{
    struct fs_ucx_worker *worker = &fs_ucx_worker;
    const ucp_worker_params_t parameters = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                            .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucp_worker_attr_t attributes = {.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS};
    fs_ucx_ports_note_others();
    if (!succeeds(ucx.ucp_worker_create(worker->context, &parameters, &worker->handle),
                  "create a UCX worker") ||
        !succeeds(ucx.ucp_worker_query(worker->handle, &attributes), "get a UCX address"))
        return false;
    worker->address = attributes.address;
    worker->address_bytes = attributes.address_length;
    fs_ucx_ports_find(worker->address, worker->address_bytes);
    return succeeds(ucx.ucp_worker_get_efd(worker->handle, &worker->descriptor),
                    "get a descriptor to sleep on");
}

bool fs_ucx_worker_open(struct fs_ucx_plan plan)
{
    if (!fs_ucx_load())
        return false;
    /* UCX starts a thread of its own, and aborts if it cannot. */
    const char *no_thread = fs_thread_trial();
    if (no_thread)
        return fs_ucx_fail("cannot start a thread: %s", no_thread);
    struct fs_inherited saved;
    fs_thread_prepare(&saved);
    fs_ucx_intercept_log(true);
    const bool open = open_context(plan) && suits_network() && open_worker();
    if (!open)
        fs_ucx_worker_close();
    fs_ucx_intercept_log(false);
    fs_thread_restore(&saved);
    return open;
}

void fs_ucx_worker_close(void)
{
    const struct fs_ucx_worker worker = fs_ucx_worker;
    if (worker.address)
        ucx.ucp_worker_release_address(worker.handle, worker.address);
    if (worker.handle)
        ucx.ucp_worker_destroy(worker.handle);
    if (worker.context)
        ucx.ucp_cleanup(worker.context);
    fs_ucx_ports_forget();
    fs_ucx_worker = (struct fs_ucx_worker){0};
}

void fs_ucx_worker_listen(enum fs_ucx_handler id, ucp_am_recv_callback_t handler)
{
    const ucp_am_handler_param_t parameters = {.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID |
                                                             UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                                                             UCP_AM_HANDLER_PARAM_FIELD_CB,
                                               .id = id,
                                               .flags = UCP_AM_FLAG_WHOLE_MSG,
                                               .cb = handler};
    ucx.ucp_worker_set_am_recv_handler(fs_ucx_worker.handle, &parameters);
}
