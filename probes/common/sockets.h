/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoints for bytes through sockets. */
#ifndef _LTT_SOCKETS_H
#define _LTT_SOCKETS_H

#include <net/sock.h>
#include <trace/events/sock.h>

#include "compat.h"

/* Where the kernel lacks these two, the stock source defines them. */
#ifndef LTT_HAVE_SOCK_LENGTH
DECLARE_TRACE(sock_send_length, TP_PROTO(struct sock *sk, int ret, int flags),
	      TP_ARGS(sk, ret, flags));
DECLARE_TRACE(sock_recv_length, TP_PROTO(struct sock *sk, int ret, int flags),
	      TP_ARGS(sk, ret, flags));
#endif

#endif /* _LTT_SOCKETS_H */
