/* `farside info`: starts the runtime as a program would, and shows what it found and chose. */
#include "mpi_shim/runtime/job.h"
#include "mpi_shim/runtime/quirks.h"
#include "mpi_shim/runtime/report.h"
#include "mpi_shim/runtime/settings.h"
#include "mpi_shim/runtime/topology.h"
#include "mpi_shim/window.h"
#include "tools/helper.h"
#include "tools/words.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: [mpiexec ...] farside info [PROGRAM]\n"
    "\n"
    "Shows the MPI library and its quirks, the nodes and their RDMA adapters, every setting, and\n"
    "what Farside would choose for a job started in the same way, with the reasons.\n"
    "\n"
    "With PROGRAM, shows that file's MPI and ARMCI, and what Farside can do for it.\n"
    "The exit status is then 1 if that is nothing.\n";

/* As its lowest rank sees it. */
struct node {
    char host[MPI_MAX_PROCESSOR_NAME], adapters[256];
    char choices[sizeof((struct fs_runtime *)NULL)->choices];
    int first_rank, ranks, processors;
};

static struct node describe_node(const struct fs_runtime *runtime)
{
    struct node node = {.first_rank = fs_job.rank, .processors = CPU_COUNT(&fs_job.binding)};
    int length;
    MPI_Get_processor_name(node.host, &length);
    MPI_Comm_size(fs_job.node_comm, &node.ranks);
    memcpy(node.choices, runtime->choices, sizeof node.choices);
    hwloc_topology_t topology = fs_topology_load();
    fs_topology_adapters(topology, node.adapters, sizeof node.adapters);
    hwloc_topology_destroy(topology);
    return node;
}

/* Kernels and progress depend on the node, so one may choose otherwise than rank 0's. */
static void print_node(const struct node *node, const char *usual_choices)
{
    printf("  %-24s %10d %6d %11d  %s\n", node->host, node->first_rank, node->ranks,
           node->processors, node->adapters[0] ? node->adapters : "none");
    for (const char *line = node->choices, *end; (end = strchr(line, '\n')); line = end + 1)
        if (!memmem(usual_choices, strlen(usual_choices), line, end + 1 - line))
            printf("    but here, %.*s\n", (int)(end - line), line);
}

static void print_nodes(const struct fs_runtime *runtime)
{
    int node_rank;
    MPI_Comm leaders;
    MPI_Comm_rank(fs_job.node_comm, &node_rank);
    MPI_Comm_split(fs_job.comm, node_rank == 0 ? 0 : MPI_UNDEFINED, 0, &leaders);
    if (leaders == MPI_COMM_NULL)
        return;
    const struct node own = describe_node(runtime);
    const int count = fs_job.rank == 0 ? fs_job.nodes : 0;
    struct node *nodes = fs_calloc(count, sizeof *nodes);
    MPI_Gather(&own, sizeof own, MPI_BYTE, nodes, sizeof own, MPI_BYTE, 0, leaders);
    MPI_Comm_free(&leaders);
    if (count)
        printf("\nnodes:\n  %-24s %10s %6s %11s  %s\n", "host", "first rank", "ranks", "its CPUs",
               "RDMA adapters");
    for (int i = 0; i < count; i++)
        print_node(&nodes[i], own.choices);
    free(nodes);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        const bool help = asks_for_help(argv[1]);
        fputs(usage, help ? stdout : stderr);
        return help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    const int rank = helper_start();
    const struct fs_runtime *runtime = fs_runtime_open(MPI_COMM_WORLD);
    if (rank == 0)
        printf("MPI_THREAD_MULTIPLE: %s\n%s", fs_job.multiple ? "yes" : "no", runtime->choices);
    print_nodes(runtime);
    if (rank == 0) {
        puts("\nquirks of this MPI library:");
        fs_quirks_print(stdout);
        puts("\nsettings:");
        fs_settings_print(stdout);
    }
    runtime->close();
    MPI_Finalize();
    return EXIT_SUCCESS;
}
