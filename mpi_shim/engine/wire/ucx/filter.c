/* Writes a classic BPF program for a listening socket. */
#include "mpi_shim/engine/wire/ucx/filter.h"

#include "mpi_shim/runtime/report.h"

#include <linux/filter.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { WORDS = 4, WORD_BITS = 32 };
static const uint32_t DROP = 0, ADMIT = UINT32_MAX;

struct program {
    int length; /* may pass the capacity */
    struct sock_filter code[BPF_MAXINSNS];
};

static int compare(const void *a, const void *b) { return memcmp(a, b, sizeof(struct in6_addr)); }

size_t fs_filter_sort(struct in6_addr *addresses, size_t count)
{
    qsort(addresses, count, sizeof *addresses, compare);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (compare(&addresses[i], kept ? &addresses[kept - 1] : &in6addr_any) != 0)
            addresses[kept++] = addresses[i];
    return kept;
}

/* A jump skips `if_true` or `if_false` instructions. */
static void add_jump(struct program *program, int code, uint32_t operand, int if_true, int if_false)
{
    if (program->length < BPF_MAXINSNS)
        program->code[program->length] = (struct sock_filter){code, if_true, if_false, operand};
    program->length++;
}

static void add(struct program *program, int code, uint32_t operand)
{
    add_jump(program, code, operand, 0, 0);
}

static uint32_t mask_of(int word, int ignored_bits)
{
    const int bits = ignored_bits - (WORDS - 1 - word) * WORD_BITS;
    return bits <= 0 ? UINT32_MAX : bits >= WORD_BITS ? 0 : UINT32_MAX << bits;
}

/* An IPv4 address is only the last word. */
static void write_program(struct program *program, bool is_ipv4, int ignored_bits,
                          const struct in6_addr *addresses, size_t count)
{
    program->length = 0;
    /* A connection inherits the filter, so all but its first packet pass at once. */
    add(program, BPF_LD | BPF_B | BPF_ABS, offsetof(struct tcphdr, th_flags));
    add_jump(program, BPF_JMP | BPF_JSET | BPF_K, TH_SYN, 1, 0);
    add(program, BPF_RET | BPF_K, ADMIT);

    const int first = is_ipv4 ? WORDS - 1 : 0;
    const int source = is_ipv4 ? offsetof(struct ip, ip_src) : offsetof(struct ip6_hdr, ip6_src);
    for (int word = first; word < WORDS; word++) {
        add(program, BPF_LD | BPF_W | BPF_ABS, SKF_NET_OFF + source + 4 * (word - first));
        add(program, BPF_ALU | BPF_AND | BPF_K, mask_of(word, ignored_bits));
        add(program, BPF_ST, word);
    }
    uint32_t subnet[WORDS], last[WORDS];
    for (size_t i = 0, listed = 0; i < count; i++) {
        for (int word = 0; word < WORDS; word++)
            subnet[word] = ntohl(addresses[i].s6_addr32[word]) & mask_of(word, ignored_bits);
        if (IN6_IS_ADDR_V4MAPPED(&addresses[i]) != is_ipv4 ||
            (listed++ > 0 && memcmp(subnet, last, sizeof last) == 0))
            continue;
        memcpy(last, subnet, sizeof last);
        for (int word = first; word < WORDS; word++) {
            add(program, BPF_LD | BPF_MEM, word);
            add_jump(program, BPF_JMP | BPF_JEQ | BPF_K, subnet[word], 0, 2 * (WORDS - word) - 1);
        }
        add(program, BPF_RET | BPF_K, ADMIT);
    }
    add(program, BPF_RET | BPF_K, DROP);
}

/* Besides the number of instructions, net.core.optmem_max limits a program. */
int fs_filter_attach(int listener, const struct in6_addr *addresses, size_t count)
{
    int family = AF_UNSPEC;
    getsockopt(listener, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
    const int bits = family == AF_INET ? WORD_BITS : WORDS * WORD_BITS;
    struct program *program = fs_realloc(NULL, 1, sizeof *program);
    int ignored = 0;
    for (; ignored < bits; ignored++) {
        write_program(program, family == AF_INET, ignored, addresses, count);
        const struct sock_fprog filter = {program->length, program->code};
        if (program->length <= BPF_MAXINSNS &&
            setsockopt(listener, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) == 0)
            break;
    }
    free(program);
    return ignored < bits ? ignored : -1;
}
