// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>

#include "peers.h"

/* How /proc/net/tcp6 begins an IPv4 address, by the machine's byte order. */
#if G_BYTE_ORDER == G_LITTLE_ENDIAN
#define MAPPED_PREFIX	"0000000000000000FFFF0000"
#else
#define MAPPED_PREFIX	"00000000000000000000FFFF"
#endif

struct unix_socket {
	u32 peer;
	char name[sizeof(struct sockaddr_un)];	/* less the NUL that begins an abstract one */
};

static void take_attribute(struct unix_socket *found, const struct rtattr *attribute)
{
	const char *data = RTA_DATA(attribute);
	const size_t size = MIN(RTA_PAYLOAD(attribute), sizeof(found->name) - 1);

	if (attribute->rta_type == UNIX_DIAG_PEER && size == sizeof(found->peer))
		memcpy(&found->peer, data, size);
	if (attribute->rta_type == UNIX_DIAG_NAME && size)
		memcpy(found->name, data + !*data, size - !*data);
}

/* All zeroes unless it is a unix socket. */
static struct unix_socket ask_about(u64 inode)
{
	const struct {
		struct nlmsghdr header;
		struct unix_diag_req body;
	} request = {
		{ sizeof(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0 },
		{
			.sdiag_family = AF_UNIX,
			.udiag_ino = inode,
			.udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER,
			.udiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE },
		},
	};
	struct {
		struct nlmsghdr header;
		struct unix_diag_msg body;
		struct rtattr attributes[128];
	} reply;
	const int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	struct unix_socket found = { 0 };
	int left = -1;

	if (fd < 0)
		return found;
	if (send(fd, &request, sizeof(request), 0) > 0)
		left = recv(fd, &reply, sizeof(reply), 0) - NLMSG_LENGTH(sizeof(reply.body));
	close(fd);
	if (left < 0 || reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
		return found;
	for (const struct rtattr *at = reply.attributes; RTA_OK(at, left); at = RTA_NEXT(at, left))
		take_attribute(&found, at);
	return found;
}

static const char *unmapped(const char *address)
{
	return address + (g_str_has_prefix(address, MAPPED_PREFIX) ? strlen(MAPPED_PREFIX) : 0);
}

struct tcp_socket {
	u64 inode;
	char local[48], remote[48];
};

/* Completes @wanted, of which either the inode or the two addresses are set. */
static bool find_tcp(struct tcp_socket *wanted)
{
	static const char *const tables[] = { "/proc/net/tcp", "/proc/net/tcp6" };
	struct tcp_socket row;
	bool found = false;
	char line[256];

	for (size_t i = 0; i < G_N_ELEMENTS(tables) && !found; i++) {
		FILE *file = fopen(tables[i], "re");

		while (file && !found && fgets(line, sizeof(line), file)) {
			if (sscanf(line, "%*s %47s %47s %*s %*s %*s %*s %*s %*s %llu", row.local,
				   row.remote, &row.inode) != 3)
				continue;
			found = wanted->inode ? row.inode == wanted->inode :
				!strcmp(unmapped(row.local), unmapped(wanted->local)) &&
				!strcmp(unmapped(row.remote), unmapped(wanted->remote));
		}
		if (file)
			fclose(file);
	}
	if (found)
		*wanted = row;
	return found;
}

u64 socket_peer(u64 socket)
{
	struct tcp_socket near = { .inode = socket }, far = { 0 };
	const u64 peer = ask_about(socket).peer;

	if (peer || !find_tcp(&near))
		return peer;
	g_strlcpy(far.local, near.remote, sizeof(far.local));
	g_strlcpy(far.remote, near.local, sizeof(far.remote));
	return find_tcp(&far) ? far.inode : 0;
}

bool socket_is_tcp(u64 socket)
{
	return find_tcp(&(struct tcp_socket){ .inode = socket });
}

bool socket_leads_to_display(u64 socket)
{
	const u32 peer = ask_about(socket).peer;
	const struct unix_socket server = peer ? ask_about(peer) : (struct unix_socket){ 0 };

	return strstr(server.name, "/.X11-unix/X") || strstr(server.name, "/wayland-");
}
