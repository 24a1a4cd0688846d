// SPDX-License-Identifier: GPL-2.0
/* The events of net.h, and the outcome of a connect. */
#include <net/tcp_states.h>

#include "probe.h"
#include "net.h"

/* It comes in whatever context takes in the answer, so no filter on tasks can apply. */
LTT_PROBE(net_connect_result, inet_sock_set_state,
	(from == TCP_SYN_SENT && to != TCP_SYN_SENT && LTT_SCOPE_ALL),
	"A TCP connect ended, whether it had blocked or not; -ECANCELED if it was given up",
	TP_PROTO(const struct sock *sk, int from, int to),
	TP_ARGS(sk, from, to),
	ltt_int(u64, ino, ltt_socket_ino(sk)),
	ltt_int(s32, ret, to != TCP_CLOSE ? 0 : -(READ_ONCE(sk->sk_err) ?: ECANCELED)))

struct ltt_event *const ltt_net_events[] = {
	&ltt_event_net_send,
	&ltt_event_net_recv,
	&ltt_event_net_connect_result,
	NULL
};
