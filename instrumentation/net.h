/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sockets. Each is known by its inode number, as in "socket:[ino]", since
 * io_uring may use one that has no descriptor.
 */

LTT_EVENT(net_socket, LTT_SCOPE_CALL,
	"A socket was made; fd is the result",
	TP_PROTO(int fd, int family, int type, int protocol),
	TP_ARGS(fd, family, type, protocol),
	ltt_int(s32, fd, fd),
	ltt_enum(s32, ltt_families, family, family),
	ltt_hex(u32, type, type),
	ltt_int(s32, protocol, protocol))

LTT_EVENT(net_socketpair, LTT_SCOPE_CALL,
	"Two connected sockets were made",
	TP_PROTO(int fd0, int fd1, int family, int type, int protocol, int ret),
	TP_ARGS(fd0, fd1, family, type, protocol, ret),
	ltt_int(s32, fd0, fd0),
	ltt_int(s32, fd1, fd1),
	ltt_enum(s32, ltt_families, family, family),
	ltt_hex(u32, type, type),
	ltt_int(s32, protocol, protocol),
	ltt_int(s32, ret, ret))

#define LTT_NET_ADDRESS(address)					\
	PARAMS(ltt_enum(u16, ltt_families, family, (address)->family),	\
	       ltt_text(address, (address)->text, sizeof((address)->text)), \
	       ltt_int(u16, port, (address)->port))

#define LTT_NET_ENDPOINT(event, description)				\
	LTT_EVENT(event, LTT_SCOPE_CALL, description,			\
		TP_PROTO(int fd, const struct file *file,		\
			 const struct ltt_address *address, int ret),	\
		TP_ARGS(fd, file, address, ret),			\
		ltt_int(s32, fd, fd),					\
		ltt_int(u64, ino, ltt_file_ino(file)),			\
		LTT_NET_ADDRESS(address),				\
		ltt_int(s32, ret, ret))

LTT_NET_ENDPOINT(net_bind, "A socket was given a local address")
LTT_NET_ENDPOINT(net_connect, "A socket was connected to an address")

LTT_EVENT(net_listen, LTT_SCOPE_CALL,
	"A socket began to take connections",
	TP_PROTO(int fd, const struct file *file, int backlog, int ret),
	TP_ARGS(fd, file, backlog, ret),
	ltt_int(s32, fd, fd),
	ltt_int(u64, ino, ltt_file_ino(file)),
	ltt_int(s32, backlog, backlog),
	ltt_int(s32, ret, ret))

LTT_EVENT(net_accept, LTT_SCOPE_CALL,
	"A connection from an address was accepted; fd is the result",
	TP_PROTO(int fd, u64 ino, const struct file *listener,
		 const struct ltt_address *address),
	TP_ARGS(fd, ino, listener, address),
	ltt_int(s32, fd, fd),
	ltt_int(u64, ino, ino),
	ltt_int(u64, listen_ino, ltt_file_ino(listener)),
	LTT_NET_ADDRESS(address))

#define LTT_NET_ENDPOINTS(ends)						\
	PARAMS(ltt_int(u64, ino, (ends)->ino),				\
	       ltt_enum(u16, ltt_families, family, (ends)->local.family), \
	       ltt_int(u16, type, (ends)->type),			\
	       ltt_int(u16, protocol, (ends)->protocol),		\
	       ltt_int(u8, state, (ends)->state),			\
	       ltt_text(address, (ends)->local.text, sizeof((ends)->local.text)), \
	       ltt_int(u16, port, (ends)->local.port),			\
	       ltt_text(peer_address, (ends)->peer.text, sizeof((ends)->peer.text)), \
	       ltt_int(u16, peer_port, (ends)->peer.port),		\
	       ltt_int(u64, peer_ino, (ends)->peer_ino))

LTT_EVENT(net_endpoints, LTT_SCOPE_CALL,
	"A socket's two ends as the kernel has them, after it is installed, bound or connected",
	TP_PROTO(const struct ltt_endpoints *ends),
	TP_ARGS(ends),
	LTT_NET_ENDPOINTS(ends))

#define LTT_NET_DATAGRAM(event, description)				\
	LTT_EVENT(event, LTT_SCOPE_CALL, description,			\
		TP_PROTO(u64 ino, u16 local_port, const struct ltt_address *address), \
		TP_ARGS(ino, local_port, address),			\
		ltt_int(u64, ino, ino),					\
		ltt_int(u16, local_port, local_port),			\
		LTT_NET_ADDRESS(address))

LTT_NET_DATAGRAM(net_send_to, "The datagram of the next net_send has this destination")
LTT_NET_DATAGRAM(net_recv_from, "The datagram of the next net_recv has this source")
