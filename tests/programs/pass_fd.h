/* SPDX-License-Identifier: GPL-2.0 */
/* A message of one byte that carries one descriptor. */
#ifndef PASS_FD_H
#define PASS_FD_H

#include <string.h>
#include <sys/socket.h>

struct parcel {
	struct msghdr message;
	struct iovec part;
	char control[CMSG_SPACE(sizeof(int))];
	char byte;
};

/* The result suits both sendmsg() and recvmsg(). */
static inline struct msghdr *parcel_wrap(struct parcel *parcel, int fd)
{
	struct cmsghdr *header;

	*parcel = (struct parcel){
		.message = {
			.msg_iov = &parcel->part,
			.msg_iovlen = 1,
			.msg_control = parcel->control,
			.msg_controllen = sizeof(parcel->control),
		},
		.part = { &parcel->byte, 1 },
	};
	header = CMSG_FIRSTHDR(&parcel->message);
	header->cmsg_len = CMSG_LEN(sizeof(fd));
	header->cmsg_level = SOL_SOCKET;
	header->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(header), &fd, sizeof(fd));
	return &parcel->message;
}

static inline int parcel_fd(struct parcel *parcel)
{
	int fd;

	memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&parcel->message)), sizeof(fd));
	return fd;
}

#endif /* PASS_FD_H */
