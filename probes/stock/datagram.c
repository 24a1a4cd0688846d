// SPDX-License-Identifier: GPL-2.0
/* Where each datagram goes, or came from. The hooks are by protocol, to leave TCP alone. */
#include <net/sock.h>

#include "lists.h"
#include "sites.h"

static void on_datagram(const unsigned long *args)
{
	ltt_send_to((struct sock *)args[0], (struct msghdr *)args[1]);
}

/* An IPv6 socket comes here with a mapped address, after it has passed its own hook. */
static void on_udp_datagram(const unsigned long *args)
{
	if (((struct sock *)args[0])->sk_family == AF_INET)
		on_datagram(args);
}

static void on_unix_datagram(const unsigned long *args)
{
	ltt_send_to(((struct socket *)args[0])->sk, (struct msghdr *)args[1]);
}

static void on_datagram_taken(const unsigned long *args)
{
	ltt_trace(net_recv_from, (struct sock *)args[0], (struct sk_buff *)args[1]);
}

/* Where a protocol is a module, or is left out, its datagrams have no known destination. */
#define SEND_HOOK(name, socket, handler)				\
	{ { name }, socket ",msghdr", .sites = SITE(net_send_to), .flags = LTT_HOOK_OPTIONAL, \
	  .entry = (handler) }

struct ltt_hook ltt_datagram_hooks[] = {
	{ { "udp_sendmsg" }, "sock,msghdr", .sites = SITE(net_send_to), .entry = on_udp_datagram },
	SEND_HOOK("udpv6_sendmsg", "sock", on_datagram),
	SEND_HOOK("raw_sendmsg", "sock", on_datagram),
	SEND_HOOK("rawv6_sendmsg", "sock", on_datagram),
	SEND_HOOK("ping_v4_sendmsg", "sock", on_datagram),
	SEND_HOOK("ping_v6_sendmsg", "sock", on_datagram),
	SEND_HOOK("unix_dgram_sendmsg", "socket", on_unix_datagram),
	{ { "skb_consume_udp" }, "sock,sk_buff", "udp_recvmsg", SITE(net_recv_from),
	  .entry = on_datagram_taken },
	{ { "skb_free_datagram" }, "sock,sk_buff", "raw_recvmsg", SITE(net_recv_from),
	  .entry = on_datagram_taken },
	{ }
};
