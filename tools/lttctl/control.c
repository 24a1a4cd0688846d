// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "control.h"
#include "registry.h"

union rights {
	char space[CMSG_SPACE(NR_FDS * sizeof(int))];
	struct cmsghdr header;
};

int control_send(int socket, void *message, size_t size, const int *fds)
{
	struct iovec data = { message, size };
	struct msghdr header = { .msg_iov = &data, .msg_iovlen = 1 };
	union rights rights = { };
	size_t count = 0;

	*(u32 *)message = CONTROL_VERSION;
	while (fds && count < NR_FDS && fds[count] >= 0)
		count++;
	if (count) {
		header.msg_control = &rights;
		header.msg_controllen = CMSG_SPACE(count * sizeof(int));
		rights.header.cmsg_level = SOL_SOCKET;
		rights.header.cmsg_type = SCM_RIGHTS;
		rights.header.cmsg_len = CMSG_LEN(count * sizeof(int));
		memcpy(CMSG_DATA(&rights.header), fds, count * sizeof(int));
	}
	if (sendmsg(socket, &header, MSG_NOSIGNAL) < 0)
		return fail("cannot reach the session's daemon: %m");
	return 0;
}

int control_receive(int socket, void *message, size_t size, int *fds)
{
	struct iovec data = { message, size };
	struct msghdr header = { .msg_iov = &data, .msg_iovlen = 1 };
	union rights rights = { };
	ssize_t length;

	if (fds) {
		memset(fds, -1, NR_FDS * sizeof(int));
		header.msg_control = &rights;
		header.msg_controllen = CMSG_LEN(NR_FDS * sizeof(int));
	}

	/* A peer that left our request unread causes one ECONNRESET ahead of its last words. */
	length = recvmsg(socket, &header, MSG_CMSG_CLOEXEC | MSG_TRUNC);
	if (length < 0 && errno == ECONNRESET)
		length = recvmsg(socket, &header, MSG_CMSG_CLOEXEC | MSG_TRUNC);
	if (fds && rights.header.cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(&rights.header), rights.header.cmsg_len - CMSG_LEN(0));

	if (!length)
		errno = ECONNRESET;
	if (length <= 0)
		return fail("the session's daemon did not answer: %m");
	if ((size_t)length != size || *(u32 *)message != CONTROL_VERSION) {
		errno = EPROTO;
		return fail("another version of lttctl started this session; %s",
			    "SIGTERM to its daemon will end it with a complete trace");
	}
	return 0;
}

#define IS_STRING(array)	memchr(array, '\0', sizeof(array))

int control_receive_reply(int socket, struct reply *reply)
{
	const struct status *status = &reply->status;

	if (control_receive(socket, reply, sizeof(*reply), NULL))
		return -1;
	if (IS_STRING(reply->error) && IS_STRING(reply->snapshot.path) && IS_STRING(status->name) &&
	    IS_STRING(status->filter) && IS_STRING(status->error) &&
	    IS_STRING(status->written.path) &&
	    (!*status->name || !registry_check_name(status->name)))
		return 0;
	errno = EPROTO;
	return fail("the session's daemon gave a garbled answer");
}
