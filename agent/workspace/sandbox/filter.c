#include "workspace/sandbox/filter.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define SOCKET_TYPE_MASK 0xf

static const struct {
    int call, answer;
} denied[] = {
    {SCMP_SYS(unshare), EPERM},
    {SCMP_SYS(setns), EPERM},
    {SCMP_SYS(ptrace), EPERM},
    {SCMP_SYS(process_vm_readv), EPERM},
    {SCMP_SYS(process_vm_writev), EPERM},
    {SCMP_SYS(keyctl), EPERM},
    {SCMP_SYS(add_key), EPERM},
    {SCMP_SYS(request_key), EPERM},
    {SCMP_SYS(bpf), EPERM},
    {SCMP_SYS(perf_event_open), EPERM},
    {SCMP_SYS(userfaultfd), EPERM},
    /* A filter cannot read the arguments of these. Told that they are missing, programs fall back
     * on calls that it can read. */
    {SCMP_SYS(clone3), ENOSYS},
    {SCMP_SYS(io_uring_setup), ENOSYS},
    {SCMP_SYS(io_uring_enter), ENOSYS},
    {SCMP_SYS(io_uring_register), ENOSYS},
    /* It would take a whole disk between two looks of the watch. */
    {SCMP_SYS(fallocate), EOPNOTSUPP},
};

static const unsigned namespaces[] = {CLONE_NEWUSER, CLONE_NEWNS,  CLONE_NEWNET,   CLONE_NEWPID,
                                      CLONE_NEWIPC,  CLONE_NEWUTS, CLONE_NEWCGROUP};

/* Only the families that the sandbox's own network confines are left. A Unix socket is reached by
 * its path, however read-only, and so is one from a datagram pair. */
static int deny_outside_sockets(scmp_filter_ctx filter)
{
    uint32_t refusal = SCMP_ACT_ERRNO(EACCES);
    int failure =
        seccomp_rule_add(filter, refusal, SCMP_SYS(socket), 1, SCMP_A0(SCMP_CMP_GT, AF_NETLINK));
    for (scmp_datum_t family = 0; family < AF_NETLINK; family++)
        if (family != AF_INET && family != AF_INET6)
            failure |= seccomp_rule_add(filter, refusal, SCMP_SYS(socket), 1,
                                        SCMP_A0(SCMP_CMP_EQ, family));
    static const scmp_datum_t unconnected[] = {SOCK_DGRAM, SOCK_RAW};
    for (size_t i = 0; i < G_N_ELEMENTS(unconnected); i++)
        failure |= seccomp_rule_add(filter, refusal, SCMP_SYS(socketpair), 1,
                                    SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, unconnected[i]));
    return failure;
}

static bool add_rules(scmp_filter_ctx filter)
{
    int failure = deny_outside_sockets(filter);
    for (size_t i = 0; i < G_N_ELEMENTS(denied); i++)
        failure |=
            seccomp_rule_add(filter, SCMP_ACT_ERRNO((uint32_t)denied[i].answer), denied[i].call, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(namespaces); i++)
        failure |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
                                    SCMP_A0(SCMP_CMP_MASKED_EQ, namespaces[i], namespaces[i]));
    return !failure;
}

Fd sandbox_filter_open(GError **error)
{
    g_auto(scmp_filter_ctx) filter = seccomp_init(SCMP_ACT_ALLOW);
    g_auto(Fd) program = memfd_create("filter", MFD_CLOEXEC);
    if (filter && program >= 0 && add_rules(filter) && seccomp_export_bpf(filter, program) == 0 &&
        lseek(program, 0, SEEK_SET) == 0)
        return g_steal_fd(&program);
    fail(error, "cannot make the sandbox's seccomp filter");
    return -1;
}
