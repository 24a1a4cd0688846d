/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bytes through sockets, whichever call moved them. Like the lists in
 * <trace/events/ltt/>, this one may be read again with another LTT_PROBE().
 */
#ifndef _LTT_NET_H
#define _LTT_NET_H

#include "sockets.h"
#include "schema/values.h"

/* Through the file, because not every struct socket lies in an inode. */
static inline u64 ltt_socket_ino(const struct sock *sk)
{
	const struct socket *socket = sk ? READ_ONCE(sk->sk_socket) : NULL;

	return socket ? ltt_file_ino(socket->file) : 0;
}

#endif /* _LTT_NET_H */

LTT_PROBE(net_send, sock_send_length, LTT_SCOPE_CALL,
	"Bytes were sent on a socket",
	TP_PROTO(struct sock *sk, int ret, int flags),
	TP_ARGS(sk, ret, flags),
	ltt_int(u64, ino, ltt_socket_ino(sk)),
	ltt_int(s32, ret, ret))

LTT_PROBE(net_recv, sock_recv_length, LTT_SCOPE_CALL,
	"Bytes were received from a socket, or with MSG_PEEK only looked at",
	TP_PROTO(struct sock *sk, int ret, int flags),
	TP_ARGS(sk, ret, flags),
	ltt_int(u64, ino, ltt_socket_ino(sk)),
	ltt_hex(u32, flags, flags),
	ltt_int(s32, ret, ret))
