// SPDX-License-Identifier: GPL-2.0
/* A connection in each family, from socket() to the last byte. */
#include "addresses.h"

static char data[64];

static void exchange(int client, int server)
{
	struct iovec part = { data, 12 };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };

	CALL(sendto, client, data, 20, 0, NULL, 0);
	expect("net_send ino=%lu ret=20", ino_of(client));
	CALL(recvfrom, server, data, 5, MSG_PEEK, NULL, NULL);
	expect("net_recv ino=%lu flags=%d ret=5", ino_of(server), MSG_PEEK);
	CALL(recvmsg, server, &message, 0);
	expect("net_recv ino=%lu flags=0 ret=12", ino_of(server));
	CALL(read, server, data, 64);
	expect("net_recv ino=%lu flags=0 ret=8", ino_of(server));
	expect("fs_read fd=%d count=64 offset=-1 %s ret=8", server, identity_of(server));
	FAIL(EAGAIN, recvfrom, server, data, 1, MSG_DONTWAIT, NULL, NULL);
	expect("net_recv ino=%lu flags=%d ret=%d", ino_of(server), MSG_DONTWAIT, -EAGAIN);
	CALL(sendmsg, server, &message, 0);
	expect("net_send ino=%lu ret=12", ino_of(server));
	CALL(write, server, data, 3);
	expect("net_send ino=%lu ret=3", ino_of(server));
	expect("fs_write fd=%d count=3 offset=-1 %s ret=3", server, identity_of(server));
}

static void converse(const char *name, struct address address, int protocol)
{
	int family = address.any.sa_family, listener, client, server;

	topic(name);
	listener = CALL(socket, family, SOCK_STREAM | SOCK_CLOEXEC, protocol);
	expect_socket(listener, family, SOCK_STREAM | SOCK_CLOEXEC, protocol);
	expect_endpoint("net_bind", listener, address,
			CALL(bind, listener, &address, address.size));
	if (family != AF_UNIX)
		address = address_of(listener);

	client = must(socket(family, SOCK_STREAM, 0));
	expect_endpoint("net_bind", client, address,
			FAIL(EADDRINUSE, bind, client, &address, address.size));
	expect_endpoint("net_connect", client, address,
			FAIL(ECONNREFUSED, connect, client, &address, address.size));

	CALL(listen, listener, 7);
	expect("net_listen fd=%d ino=%lu backlog=7 ret=0", listener, ino_of(listener));
	expect_endpoint("net_connect", client, address,
			CALL(connect, client, &address, address.size));
	/* The peer must be shown though the caller does not ask for it. */
	server = CALL(accept4, listener, NULL, NULL, 0);
	expect_accept(server, listener, client);
	exchange(client, server);
}

static void pairs(void)
{
	int pair[2];

	topic("pair");
	CALL(socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, pair);
	expect_install(pair[0]);
	expect_install(pair[1]);
	expect("net_socketpair fd0=%d fd1=%d family=AF_UNIX type=%d protocol=0 ret=0", pair[0],
	       pair[1], SOCK_SEQPACKET | SOCK_NONBLOCK);
	FAIL(EOPNOTSUPP, socketpair, AF_INET, SOCK_STREAM, IPPROTO_TCP, pair);
	expect("net_socketpair fd0=-1 fd1=-1 family=AF_INET type=%d protocol=%d ret=%d",
	       SOCK_STREAM, IPPROTO_TCP, -EOPNOTSUPP);
}

static void failures(void)
{
	int udp = must(socket(AF_INET, SOCK_DGRAM, 0));
	int tcp = must(socket(AF_INET, SOCK_STREAM, 0));
	struct address address = loopback(AF_INET, 1234);

	topic("failures");
	expect_socket(FAIL(EAFNOSUPPORT, socket, 1000, SOCK_RAW, 3), 1000, SOCK_RAW, 3);
	FAIL(EOPNOTSUPP, listen, udp, 1);
	expect("net_listen fd=%d ino=%lu backlog=1 ret=%d", udp, ino_of(udp), -EOPNOTSUPP);
	FAIL(EINVAL, ACCEPT(tcp, NULL, NULL));
	expect("net_accept fd=%d ino=0 listen_ino=%lu family=AF_UNSPEC address='' port=0",
	       -EINVAL, ino_of(tcp));
	FAIL(EPIPE, sendto, tcp, data, 1, MSG_NOSIGNAL, NULL, 0);
	expect("net_send ino=%lu ret=%d", ino_of(tcp), -EPIPE);

	/* What lies beyond the given size is the kernel's stack, not an address. */
	FAIL(EINVAL, bind, tcp, &address, 4);
	expect("net_bind fd=%d ino=%lu family=AF_INET address='' port=0 ret=%d", tcp,
	       ino_of(tcp), -EINVAL);
	FAIL(EINVAL, connect, tcp, &address, 0);
	expect("net_connect fd=%d ino=%lu family=AF_UNSPEC address='' port=0 ret=%d", tcp,
	       ino_of(tcp), -EINVAL);
}

int main(void)
{
	converse("ipv4", loopback(AF_INET, 0), IPPROTO_TCP);
	converse("ipv6", loopback(AF_INET6, 0), 0);
	converse("unix", unix_address("a socket"), 0);
	converse("abstract", unix_address(format("@ltt@%d", getpid())), 0);
	converse("longest", unix_address(format("%0108d", 1)), 0);
	pairs();
	failures();
	return 0;
}
