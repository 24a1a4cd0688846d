// SPDX-License-Identifier: GPL-2.0
/* The ends of sockets and of datagrams, and connects that do not block, as the socket API tells. */
#include <netinet/tcp.h>
#include <poll.h>

#include "addresses.h"

static int option_of(int fd, int name)
{
	int value;

	must(getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) }));
	return value;
}

static int port_of(int fd)
{
	struct address address = address_of(fd);

	return address.any.sa_family == AF_UNIX ? 0 : ntohs(address.in.sin_port);
}

/* @peer is the socket at the other end, or -1. */
static void expect_ends(int fd, int state, int peer)
{
	struct address remote = { .size = sizeof(remote.un) };
	char *far = "address='' port=0", *port;

	if (!getpeername(fd, &remote.any, &remote.size))
		far = strchr(address_fields(remote), ' ') + 1;
	port = strrchr(far, ' ');
	expect("net_endpoints ino=%lu %s type=%d protocol=%d state=%d peer_%.*s peer_%s peer_ino=%lu",
	       ino_of(fd), address_fields(address_of(fd)), option_of(fd, SO_TYPE),
	       option_of(fd, SO_PROTOCOL), state, (int)(port - far), far, port + 1,
	       peer < 0 ? 0 : ino_of(peer));
}

static void stream(struct address address)
{
	const int family = address.any.sa_family;
	int server, client, accepted;
	char text[8];

	server = CALL(socket, family, SOCK_STREAM, 0);
	expect_ends(server, TCP_CLOSE, -1);
	CALL(bind, server, &address, address.size);
	expect_ends(server, TCP_CLOSE, -1);
	CALL(listen, server, 1);
	expect_ends(server, TCP_LISTEN, -1);
	address = address_of(server);
	client = must(socket(family, SOCK_STREAM, 0));
	CALL(connect, client, &address, address.size);
	expect_ends(client, TCP_ESTABLISHED, -1);
	accepted = CALL(accept4, server, NULL, NULL, 0);
	expect_ends(accepted, TCP_ESTABLISHED, family == AF_UNIX ? client : -1);
	must(write(client, "question", 8));
	must(read(accepted, text, sizeof(text)));
	must(write(accepted, "yes", 3));
	must(read(client, text, sizeof(text)));
	note("connection client=%lu accepted=%lu listener=%lu client_port=%d port=%d",
	     ino_of(client),
	     ino_of(accepted), ino_of(server), port_of(client), port_of(server));
	close(client);
	close(accepted);
}

static int bound(struct address address)
{
	const int fd = must(socket(address.any.sa_family, SOCK_DGRAM, 0));

	must(bind(fd, &address.any, address.size));
	return fd;
}

/* @sender is connected to one socket, and sends to another. */
static void datagrams(int sender, int near, int far)
{
	struct address to = address_of(far), other = address_of(near);
	struct address from = { .size = sizeof(from.un) };
	char byte[16] = "";

	for (int size = 11; size >= 5; size -= 6) {
		CALL(sendto, sender, byte, (long)size, 0, &to, to.size);
		expect("net_send_to ino=%lu local_port=%d %s", ino_of(sender), port_of(sender),
		       address_fields(to));
		CALL(recvfrom, far, byte, sizeof(byte), 0, &from, &from.size);
		expect("net_recv_from ino=%lu local_port=%d %s", ino_of(far), port_of(far),
		       address_fields(from));
		must(connect(sender, &other.any, other.size));
	}
	CALL(write, sender, byte, 3L);
	CALL(read, near, byte, sizeof(byte));
	expect("net_recv_from ino=%lu local_port=%d %s", ino_of(near), port_of(near),
	       address_fields(address_of(sender)));
	note("datagrams sender=%lu near=%d far=%d", ino_of(sender), port_of(near), port_of(far));
}

static void attempt(struct address address)
{
	const int fd = must(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
	int error;

	step_begin();
	if (!connect(fd, &address.any, address.size) || errno != EINPROGRESS)
		err(1, "connect");
	step_end("any", __LINE__, 0, poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1));
	error = option_of(fd, SO_ERROR);
	expect("net_connect_result ino=%lu ret=%d", ino_of(fd), -error);
	note("attempt ino=%lu port=%d error=%d", ino_of(fd), ntohs(address.in.sin_port), error);
	close(fd);
}

/* A listener whose queue is full drops the third SYN, so that connect is left waiting. */
static void attempts(void)
{
	struct address address = loopback(AF_INET, 0);
	const int server = must(socket(AF_INET, SOCK_STREAM, 0));
	const int late = must(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));

	must(bind(server, &address.any, address.size));
	address = address_of(server);
	attempt(address);
	must(listen(server, 1));
	attempt(address);
	attempt(address);

	if (!connect(late, &address.any, address.size) || errno != EINPROGRESS)
		err(1, "connect");
	step_begin();
	close(server);
	step_end("any", __LINE__, 0, poll(&(struct pollfd){ late, POLLOUT, 0 }, 1, -1));
	note("attempt ino=%lu port=%d error=%d", ino_of(late), ntohs(address.in.sin_port),
	     option_of(late, SO_ERROR));
	expect("net_connect_result ino=%lu ret=%d", ino_of(late), -ECONNREFUSED);
}

int main(void)
{
	topic("ends");
	stream(loopback(AF_INET, 0));
	stream(loopback(AF_INET6, 0));
	stream(unix_address("server"));

	topic("datagrams");
	for (int family = AF_INET; family <= AF_INET6; family += AF_INET6 - AF_INET)
		datagrams(must(socket(family, SOCK_DGRAM, 0)), bound(loopback(family, 0)),
			  bound(loopback(family, 0)));
	datagrams(bound(unix_address("sender")), bound(unix_address("near")),
		  bound(unix_address("@far")));

	topic("attempts");
	attempts();
	return 0;
}
