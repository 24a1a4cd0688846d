/* SPDX-License-Identifier: GPL-2.0 */
/* Socket addresses, and the fields that stand for them in an event. */
#ifndef ADDRESSES_H
#define ADDRESSES_H

#include <arpa/inet.h>
#include <stddef.h>
#include <sys/un.h>

#include "truth.h"

struct address {
	union {
		struct sockaddr any;
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
	};
	socklen_t size;
};

static inline struct address loopback(int family, int port)
{
	struct address address = { .any.sa_family = family };

	if (family == AF_INET) {
		address.in.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		address.in.sin_port = htons(port);
		address.size = sizeof(address.in);
	} else {
		address.in6.sin6_addr = in6addr_loopback;
		address.in6.sin6_port = htons(port);
		address.size = sizeof(address.in6);
	}
	return address;
}

/* An @ stands for a NUL, and no NUL is added. */
static inline struct address unix_address(const char *name)
{
	struct address address = { .un.sun_family = AF_UNIX };
	size_t i;

	for (i = 0; name[i]; i++)
		address.un.sun_path[i] = name[i] == '@' ? '\0' : name[i];
	address.size = offsetof(struct sockaddr_un, sun_path) + i;
	return address;
}

static inline struct address address_of(int fd)
{
	struct address address = { .size = sizeof(address.un) };

	must(getsockname(fd, &address.any, &address.size));
	return address;
}

static inline char *address_fields(struct address address)
{
	size_t i, size = address.size - offsetof(struct sockaddr_un, sun_path);
	char text[sizeof(address.un.sun_path) + 1] = "";
	const char *path = address.un.sun_path;

	switch (address.any.sa_family) {
	case AF_INET:
		inet_ntop(AF_INET, &address.in.sin_addr, text, sizeof(text));
		return format("family=AF_INET address='%s' port=%d", text,
			      ntohs(address.in.sin_port));
	case AF_INET6:
		inet_ntop(AF_INET6, &address.in6.sin6_addr, text, sizeof(text));
		return format("family=AF_INET6 address='%s' port=%d", text,
			      ntohs(address.in6.sin6_port));
	default:
		for (i = 0; i < size && i < sizeof(text) - 1; i++)
			text[i] = path[i] || path[0] ? path[i] : '@';
		return format("family=AF_UNIX address=%s port=0", quote(text));
	}
}

static inline void expect_endpoint(const char *event, int fd, struct address address, int ret)
{
	expect("%s fd=%d ino=%lu %s ret=%d", event, fd, ino_of(fd), address_fields(address), ret);
}

static inline void expect_socket(int fd, int family, int type, int protocol)
{
	if (fd >= 0)
		expect_install(fd);
	expect("net_socket fd=%d family=%d type=%d protocol=%d", fd, family, type, protocol);
}

static inline void expect_accept(int fd, int listener, int client)
{
	expect("net_accept fd=%d ino=%lu listen_ino=%lu %s", fd, ino_of(fd), ino_of(listener),
	       address_fields(address_of(client)));
	expect_install(fd);
}

#endif /* ADDRESSES_H */
