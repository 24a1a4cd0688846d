// SPDX-License-Identifier: GPL-2.0
/* The events that show a socket's address. */
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/net.h>

#include "schema/values.h"

/* An abstract name is shown as in /proc/net/unix, with @ for each NUL. */
static void unix_text(char *text, const struct sockaddr_un *sun, int length)
{
	int i;

	length = min_t(int, length - offsetof(struct sockaddr_un, sun_path),
		       UNIX_PATH_MAX);
	for (i = 0; i < length && (sun->sun_path[i] || !sun->sun_path[0]); i++)
		text[i] = sun->sun_path[i] ?: '@';
	text[i] = '\0';
}

/* Only @length bytes of @raw were ever set. */
void ltt_address_decode(struct ltt_address *address,
			const struct sockaddr_storage *raw, int length)
{
	const struct sockaddr_in6 *in6 = (const void *)raw;
	const struct sockaddr_in *in = (const void *)raw;

	address->family = length >= (int)sizeof(raw->ss_family) ? raw->ss_family : AF_UNSPEC;
	address->port = 0;
	address->text[0] = '\0';

	switch (address->family) {
	case AF_UNIX:
		unix_text(address->text, (const void *)raw, length);
		break;
	case AF_INET:
		if (length < offsetofend(struct sockaddr_in, sin_addr))
			break;
		address->port = ntohs(in->sin_port);
		snprintf(address->text, sizeof(address->text), "%pI4", &in->sin_addr);
		break;
	case AF_INET6:
		if (length < offsetofend(struct sockaddr_in6, sin6_addr))
			break;
		address->port = ntohs(in6->sin6_port);
		snprintf(address->text, sizeof(address->text), "%pI6c", &in6->sin6_addr);
		break;
	}
}

void ltt_trace_net_bind(int fd, const struct file *file,
			const struct sockaddr_storage *raw, int length, int ret)
{
	struct ltt_address address;

	ltt_address_decode(&address, raw, length);
	trace_net_bind(fd, file, &address, ret);
	ltt_trace(net_endpoints, file);
}

void ltt_trace_net_connect(int fd, const struct file *file,
			   const struct sockaddr_storage *raw, int length, int ret)
{
	struct ltt_address address;

	ltt_address_decode(&address, raw, length);
	trace_net_connect(fd, file, &address, ret);
	ltt_trace(net_endpoints, file);
}

/* A socket that has no port yet gets one now. */
void ltt_trace_net_listen(int fd, const struct file *file, int backlog, int ret)
{
	trace_net_listen(fd, file, backlog, ret);
	ltt_trace(net_endpoints, file);
}

/* @file is the new socket, not yet installed, or the error. May sleep. */
void ltt_trace_net_accept(int fd, struct file *file, const struct file *listener)
{
	struct ltt_address address;
	struct sockaddr_storage raw;
	struct socket *sock;
	int length = 0;

	if (IS_ERR(file)) {
		fd = PTR_ERR(file);
		file = NULL;
	} else {
		sock = sock_from_file(file);
		/* As accept() asks: for the peer, even if it has hung up. */
		length = READ_ONCE(sock->ops)->getname(sock, (void *)&raw, 2);
	}
	ltt_address_decode(&address, &raw, length);
	trace_net_accept(fd, ltt_file_ino(file), listener, &address);
}
