/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_SOCKETS_H
#define LTTREPORT_SOCKETS_H

#include "file.h"
#include "model.h"

/* For the path of a unix socket, which is the longest. */
#define ADDRESS_SIZE	112

/* What is known of a socket. A string is empty if it is not. */
struct socket {
	char protocol[24];
	char local[ADDRESS_SIZE], peer[ADDRESS_SIZE];
	u64 peer_ino;		/* of a unix socket's other end, or 0 */
	bool bound, listening, datagrams;

	/* The latest connect. */
	char attempt[ADDRESS_SIZE];
	u64 connector;		/* thread_ref() */
	bool connecting;	/* the call has returned, and the outcome is yet to come */
	bool answered;		/* the outcome has come, and the call is yet to return */
	int result;

	/* Where the datagram of the next net_send goes, or that of net_recv came from. */
	char datagram[2][ADDRESS_SIZE];
};

/* The address in a socket's event, such as "[::1]:80". */
void socket_address(GString *out, const struct event *event);
/* The address of the datagram in a net_send or a net_recv, or NULL if it has none of its own. */
const char *socket_datagram(const struct file *file, const struct event *event);
/* The socket's name as if @peer were its peer. */
void socket_name(GString *out, const struct file *file, const char *peer);
/* Whether a net_connect leaves TCP trying. */
bool socket_goes_on_trying(const struct model *model, const struct event *event);

/* For the model itself. @thread is NULL in the dump. */
void sockets_event(struct model *model, struct thread *thread, const struct event *event);

#endif /* LTTREPORT_SOCKETS_H */
