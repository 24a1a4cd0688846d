// SPDX-License-Identifier: GPL-2.0
/*
 * The addresses that the kernel holds for a socket or a datagram. A protocol's
 * getname() may sleep, and hooks may not, so they are read directly.
 */
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/udp.h>
#include <net/af_unix.h>
#include <net/inet_sock.h>
#include <net/ipv6.h>

#include "compat.h"
#include "schema/values.h"

static void from_ipv4(struct ltt_address *address, __be32 host, __be16 port)
{
	const struct sockaddr_in raw = { AF_INET, port, { host } };

	ltt_address_decode(address, (const void *)&raw, sizeof(raw));
}

static void from_ipv6(struct ltt_address *address, const struct in6_addr *host, __be16 port)
{
	const struct sockaddr_in6 raw = { AF_INET6, port, .sin6_addr = *host };

	ltt_address_decode(address, (const void *)&raw, sizeof(raw));
}

static void from_family(struct ltt_address *address, u16 family)
{
	address->family = family;
	address->port = 0;
	address->text[0] = '\0';
}

static void from_unix(struct ltt_address *address, const struct sock *sk)
{
	/* Pairs with smp_store_release() in __unix_set_addr_hash(). */
	const struct unix_address *name = smp_load_acquire(&unix_sk(sk)->addr);

	if (name)
		ltt_address_decode(address, (const void *)name->name, name->len);
	else
		from_family(address, AF_UNIX);
}

static void read_unix_peer(struct ltt_endpoints *ends, struct sock *sk)
{
	struct socket *socket;
	struct sock *peer;

	spin_lock(&unix_sk(sk)->lock);
	peer = unix_sk(sk)->peer;
	if (peer) {
		from_unix(&ends->peer, peer);
		/* The peer has no inode until it is accepted. RCU frees that once it is closed. */
		rcu_read_lock();
		socket = READ_ONCE(peer->sk_socket);
		if (socket)
			ends->peer_ino = SOCK_INODE(socket)->i_ino;
		rcu_read_unlock();
	}
	spin_unlock(&unix_sk(sk)->lock);
}

bool ltt_endpoints_read(struct ltt_endpoints *ends, const struct file *file)
{
	const struct socket *socket = file ? sock_from_file((struct file *)file) : NULL;
	struct sock *sk = socket ? socket->sk : NULL;

	if (!sk)
		return false;
	ends->ino = ltt_file_ino(file);
	ends->peer_ino = 0;
	ends->type = sk->sk_type;
	ends->protocol = sk->sk_protocol;
	ends->state = READ_ONCE(sk->sk_state);
	from_family(&ends->local, sk->sk_family);
	from_family(&ends->peer, sk->sk_family);

	switch (sk->sk_family) {
	case AF_INET:
		from_ipv4(&ends->local, sk->sk_rcv_saddr, inet_sk(sk)->inet_sport);
		if (sk->sk_dport)
			from_ipv4(&ends->peer, sk->sk_daddr, sk->sk_dport);
		break;
#if IS_ENABLED(CONFIG_IPV6)
	case AF_INET6:
		from_ipv6(&ends->local, &sk->sk_v6_rcv_saddr, inet_sk(sk)->inet_sport);
		if (sk->sk_dport)
			from_ipv6(&ends->peer, &sk->sk_v6_daddr, sk->sk_dport);
		break;
#endif
	case AF_UNIX:
		from_unix(&ends->local, sk);
		read_unix_peer(ends, sk);
		break;
	}
	return true;
}
LTT_EXPORT(ltt_endpoints_read);

void ltt_trace_net_endpoints(const struct file *file)
{
	struct ltt_endpoints ends;

	if (ltt_endpoints_read(&ends, file))
		trace_net_endpoints(&ends);
}

static bool is_internet(const struct sock *sk)
{
	return sk->sk_family == AF_INET || sk->sk_family == AF_INET6;
}

/* The sockets that the kernel makes for itself have no file, and their datagrams no event. */
static u64 datagram_socket(const struct sock *sk)
{
	if (!in_task() || (sk->sk_type != SOCK_DGRAM && sk->sk_type != SOCK_RAW) ||
	    !(is_internet(sk) || sk->sk_family == AF_UNIX) || !sk->sk_socket)
		return 0;
	return ltt_file_ino(sk->sk_socket->file);
}

static u16 local_port(const struct sock *sk)
{
	return is_internet(sk) ? ntohs(inet_sk(sk)->inet_sport) : 0;
}

void ltt_trace_net_send_to(const struct sock *sk, const struct msghdr *message)
{
	u64 ino = datagram_socket(sk);
	struct ltt_address address;

	if (!ino || !message->msg_name)
		return;
	ltt_address_decode(&address, message->msg_name, message->msg_namelen);
	trace_net_send_to(ino, local_port(sk), &address);
}
LTT_EXPORT(ltt_trace_net_send_to);

static bool from_packet(struct ltt_address *address, const struct sock *sk,
			const struct sk_buff *skb)
{
	const bool udp = sk->sk_type == SOCK_DGRAM &&
			 (sk->sk_protocol == IPPROTO_UDP || sk->sk_protocol == IPPROTO_UDPLITE);
	const __be16 port = udp ? udp_hdr(skb)->source : 0;
	struct in6_addr mapped;

	/* Other protocols may have taken the headers off. */
	if (!udp && sk->sk_type != SOCK_RAW && sk->sk_protocol != IPPROTO_ICMP &&
	    sk->sk_protocol != IPPROTO_ICMPV6)
		return false;
	if (sk->sk_family == AF_INET) {
		from_ipv4(address, ip_hdr(skb)->saddr, port);
	} else if (skb->protocol == htons(ETH_P_IP)) {
		ipv6_addr_set_v4mapped(ip_hdr(skb)->saddr, &mapped);
		from_ipv6(address, &mapped, port);
	} else {
		from_ipv6(address, &ipv6_hdr(skb)->saddr, port);
	}
	return true;
}

void ltt_trace_net_recv_from(const struct sock *sk, const struct sk_buff *skb)
{
	u64 ino = datagram_socket(sk);
	struct ltt_address address;

	if (!ino || !skb)
		return;
	/* A unix datagram belongs to the socket that sent it. */
	if (sk->sk_family == AF_UNIX && skb->sk)
		from_unix(&address, skb->sk);
	else if (!is_internet(sk) || !from_packet(&address, sk, skb))
		return;
	trace_net_recv_from(ino, local_port(sk), &address);
}
