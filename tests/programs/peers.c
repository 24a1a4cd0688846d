// SPDX-License-Identifier: GPL-2.0
/*
 * Connects sockets in ways that succeed, fail or are undone. Before it closes
 * each, it prints a name, the inode, and the port of the peer that the kernel
 * has for it, or 0.
 */
#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include "truth.h"

#define OPEN_PORT	7110
#define CLOSED_PORT	7111

static struct sockaddr_in loopback(int port)
{
	return (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };
}

static int connect_to(int fd, int port)
{
	struct sockaddr_in address = loopback(port);

	return connect(fd, (void *)&address, sizeof(address));
}

static void finish(const char *name, int fd)
{
	struct sockaddr_in peer;
	socklen_t size = sizeof(peer);
	struct stat status;

	must(fstat(fd, &status));
	note("%s %llu %d", name, (unsigned long long)status.st_ino,
	     getpeername(fd, (void *)&peer, &size) ? 0 : ntohs(peer.sin_port));
	close(fd);
}

/* The second call gives the outcome of the first, and ignores its own address. */
static void without_blocking(const char *name, int port, int second_port)
{
	int fd = must(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));

	connect_to(fd, port);
	must(poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1));
	connect_to(fd, second_port);
	finish(name, fd);
}

int main(void)
{
	struct sockaddr_in address = loopback(OPEN_PORT), none = { .sin_family = AF_UNSPEC };
	int fd = must(socket(AF_INET, SOCK_STREAM, 0));

	must(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	must(bind(fd, (void *)&address, sizeof(address)));
	must(listen(fd, 8));

	fd = must(socket(AF_INET, SOCK_STREAM, 0));
	connect_to(fd, CLOSED_PORT);
	finish("refused", fd);

	fd = must(socket(AF_INET, SOCK_STREAM, 0));
	must(connect_to(fd, OPEN_PORT));
	connect_to(fd, CLOSED_PORT);
	finish("already-connected", fd);

	without_blocking("refused-later", CLOSED_PORT, OPEN_PORT);
	without_blocking("accepted-later", OPEN_PORT, CLOSED_PORT);

	fd = must(socket(AF_INET, SOCK_DGRAM, 0));
	must(connect_to(fd, OPEN_PORT));
	must(connect_to(fd, CLOSED_PORT));
	finish("redirected", fd);

	fd = must(socket(AF_INET, SOCK_DGRAM, 0));
	must(connect_to(fd, OPEN_PORT));
	must(connect(fd, (void *)&none, sizeof(none)));
	finish("dissolved", fd);
	return 0;
}
