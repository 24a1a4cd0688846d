// SPDX-License-Identifier: GPL-2.0
/* The definitions of our tracepoints. They have no events in ftrace or perf. */
#include "sites.h"

#ifdef CONFIG_NET
#include "probes/common/sockets.h"
#endif

static_assert(!(LTT_NR_SITES / BITS_PER_TYPE(u64)), "a set of sites is a u64");

#undef LTT_EVENT_FN
#define LTT_EVENT_FN(name, reg, unreg, proto, args, ...)		\
	DEFINE_TRACE(name, PARAMS(proto), PARAMS(args))
#include <trace/events/ltt/syscall.h>
#include <trace/events/ltt/all.h>

#if defined(CONFIG_NET) && !defined(LTT_HAVE_SOCK_LENGTH)
DEFINE_TRACE(sock_send_length, TP_PROTO(struct sock *sk, int ret, int flags),
	     TP_ARGS(sk, ret, flags));
DEFINE_TRACE(sock_recv_length, TP_PROTO(struct sock *sk, int ret, int flags),
	     TP_ARGS(sk, ret, flags));
#endif

#undef LTT_EVENT_FN
#define LTT_EVENT_FN(name, ...)	(&__tracepoint_##name),

struct tracepoint *const ltt_sites[LTT_NR_SITES] = {
#include <trace/events/ltt/syscall.h>
#include <trace/events/ltt/all.h>
#if defined(CONFIG_NET) && !defined(LTT_HAVE_SOCK_LENGTH)
	&__tracepoint_sock_send_length,
	&__tracepoint_sock_recv_length,
#endif
};

/* Only a declaration here. DECLARE_TRACE() would add to the name on some kernels. */
TRACE_EVENT(ltt_miss, TP_PROTO(u64 sites), TP_ARGS(sites), , ,);
DEFINE_TRACE(ltt_miss, TP_PROTO(u64 sites), TP_ARGS(sites));

struct tracepoint *const ltt_miss_tracepoint = &__tracepoint_ltt_miss;

void ltt_miss(u64 sites)
{
	trace_ltt_miss(sites);
}
