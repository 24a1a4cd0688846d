// SPDX-License-Identifier: GPL-2.0
/*
 * knock SOCKET [FILE]
 *
 * Ask a session's daemon to stop, as lttctl would, but with no proof of the
 * right to trace, or with a descriptor that merely names FILE. Prints the answer.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "../../tools/lttctl/control.h"

int main(int argc, char **argv)
{
	static struct request request = { .version = CONTROL_VERSION, .operation = OP_STOP };
	static struct reply reply;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct iovec data = { &request, sizeof(request) };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };
	union {
		char space[CMSG_SPACE(sizeof(int))];
		struct cmsghdr header;
	} rights = { };
	int peer = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	if (argc < 2)
		errx(2, "name a socket");
	if (argc > 2) {
		int file = open(argv[2], O_PATH);

		if (file < 0)
			err(1, "%s", argv[2]);
		rights.header = (struct cmsghdr){ CMSG_LEN(sizeof(file)), SOL_SOCKET, SCM_RIGHTS };
		memcpy(CMSG_DATA(&rights.header), &file, sizeof(file));
		message.msg_control = &rights;
		message.msg_controllen = sizeof(rights);
	}

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);
	if (connect(peer, &address, sizeof(address)) || sendmsg(peer, &message, 0) < 0 ||
	    recv(peer, &reply, sizeof(reply), 0) != sizeof(reply))
		err(1, "%s", argv[1]);
	printf("%s%s\n", reply.error, reply.status.written.path);
	return 0;
}
