/* Global Arrays assumes that nodes are equal runs of consecutive ranks. So a node here is the
 * longest run for which every such run lies within one set of ranks that share their addresses. */
#include "armci/domain.h"

#include <stdlib.h>

static int node_size;

static int common_divisor(int a, int b) { return b ? common_divisor(b, a % b) : a; }

void fs_domains_start(void)
{
    int *first = fs_calloc(fs_armci.size, sizeof *first);
    PMPI_Allgather(&fs_armci.runtime->first_neighbour, 1, MPI_INT, first, 1, MPI_INT,
                   fs_armci.internal);
    node_size = fs_armci.size;
    for (int proc = 1; proc < fs_armci.size; proc++)
        if (first[proc] != first[proc - 1])
            node_size = common_divisor(node_size, proc);
    free(first);
}

int fs_domain_size(void) { return node_size; }

struct fs_group *fs_scope_of(const char *call, int scope, struct fs_group *group)
{
    if (scope == SCOPE_ALL)
        return group;
    if (scope != SCOPE_NODE && scope != SCOPE_MASTERS)
        fs_die("%s: scope %d is not SCOPE_ALL, SCOPE_NODE or SCOPE_MASTERS", call, scope);
    if (group->scopes[scope])
        return group->scopes[scope];

    int size = 0, *members = fs_calloc(group->size, sizeof *members);
    bool *seen = fs_calloc(fs_armci.size / node_size, sizeof *seen);
    for (int rank = 0; rank < group->size; rank++) {
        const int proc = group->world_ranks[rank], node = proc / node_size;
        if (scope == SCOPE_NODE ? node == fs_armci.rank / node_size : !seen[node])
            members[size++] = proc;
        seen[node] = true;
    }
    group->scopes[scope] = fs_group_new(members, size);
    free(seen);
    free(members);
    return group->scopes[scope];
}

static void check_domain(const char *call, armci_domain_t domain)
{
    fs_check_running(call);
    if (domain != ARMCI_DOMAIN_SMP)
        fs_die("%s: domain %d is not ARMCI_DOMAIN_SMP", call, domain);
}

static int node_of(const char *call, armci_domain_t domain, int proc)
{
    check_domain(call, domain);
    fs_check_rank(call, proc);
    return proc / node_size;
}

static int node_named(const char *call, armci_domain_t domain, int node)
{
    check_domain(call, domain);
    if (node >= fs_armci.size / node_size)
        fs_die("%s: node %d is out of range; there are %d", call, node, fs_armci.size / node_size);
    return node < 0 ? fs_armci.rank / node_size : node;
}

int armci_domain_count(armci_domain_t domain)
{
    check_domain(__func__, domain);
    return fs_armci.size / node_size;
}

int armci_domain_my_id(armci_domain_t domain) { return node_of(__func__, domain, fs_armci.rank); }

int armci_domain_id(armci_domain_t domain, int proc) { return node_of(__func__, domain, proc); }

int armci_domain_same_id(armci_domain_t domain, int proc)
{
    const int node = node_of(__func__, domain, proc);
    return node == fs_armci.rank / node_size;
}

int ARMCI_Same_node(int proc)
{
    const int node = node_of(__func__, ARMCI_DOMAIN_SMP, proc);
    return node == fs_armci.rank / node_size;
}

int armci_domain_nprocs(armci_domain_t domain, int node)
{
    node_named(__func__, domain, node);
    return node_size;
}

int armci_domain_glob_proc_id(armci_domain_t domain, int node, int rank_in_node)
{
    node = node_named(__func__, domain, node);
    if (rank_in_node < 0 || rank_in_node >= node_size)
        fs_die("%s: rank %d is out of range; a node has %d", __func__, rank_in_node, node_size);
    return node * node_size + rank_in_node;
}
