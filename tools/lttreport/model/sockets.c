// SPDX-License-Identifier: GPL-2.0
/* The protocol and the two ends of each socket. */
#include "registry.h"
#include "sockets.h"

/* The same on every architecture that ltt runs on. */
enum { TYPE_STREAM = 1, TYPE_DATAGRAM, TYPE_RAW, TYPE_SEQPACKET = 5 };
enum { STATE_CLOSED = 7, STATE_LISTENING = 10 };

static bool is_internet(const struct event *event)
{
	return g_str_has_prefix(event_label(event, F_family) ?: "", "AF_INET");
}

static void format_address(char *out, const struct event *event, enum field host, enum field port)
{
	const char *address = event_string(event, host);

	if (is_internet(event))
		snprintf(out, ADDRESS_SIZE, strchr(address, ':') ? "[%s]:%d" : "%s:%d", address,
			 (int)event_int(event, port));
	else
		g_strlcpy(out, address, ADDRESS_SIZE);
}

void socket_address(GString *out, const struct event *event)
{
	char address[ADDRESS_SIZE];

	format_address(address, event, F_address, F_port);
	g_string_assign(out, address);
}

const char *socket_datagram(const struct file *file, const struct event *event)
{
	const char *address =
		file->socket ? file->socket->datagram[event->type == EV_net_recv] : "";

	return *address ? address : NULL;
}

void socket_name(GString *out, const struct file *file, const char *peer)
{
	const struct socket *socket = file->socket;

	g_string_assign(out, file->path);
	if (*socket->protocol)
		g_string_append(g_string_append_c(out, ' '), socket->protocol);
	if (*socket->local)
		g_string_append(g_string_append(out, " at "), socket->local);
	if (*peer)
		g_string_append(g_string_append(out, " to "), peer);
}

static void relabel(struct file *file)
{
	GString *label = g_string_new(NULL);

	socket_name(label, file, file->socket->peer);
	g_free(file->label);
	file->label = g_string_free(label, false);
}

static struct socket *socket_of(struct file *file)
{
	if (!file->socket)
		file->socket = g_new0(struct socket, 1);
	return file->socket;
}

static bool failed_with(const struct model *model, const struct event *event, const char *error)
{
	int number = result_error(event_int(event, F_ret));

	return number && !strcmp(machine_error(model->machine, number), error);
}

/* It does after a connect that did not block, or was interrupted. */
bool socket_goes_on_trying(const struct model *model, const struct event *event)
{
	return is_internet(event) &&
	       (failed_with(model, event, "EINPROGRESS") || failed_with(model, event, "EINTR") ||
		failed_with(model, event, "ERESTARTSYS") || failed_with(model, event, "EALREADY"));
}

/* The port that the kernel chose for the attempt goes with it. */
static void refused(struct socket *socket)
{
	*socket->peer = '\0';
	if (!socket->bound)
		*socket->local = '\0';
}

static void connect_returned(const struct model *model, struct thread *thread,
			     struct socket *socket, const struct event *event)
{
	const bool succeeded = !event_int(event, F_ret), trying = socket_goes_on_trying(model,
											event);

	if (socket->connecting && is_internet(event)) {
		/* The call reports on the earlier attempt, whichever address it names. */
		if (!succeeded && !trying && !failed_with(model, event, "EISCONN"))
			refused(socket);
		socket->connecting = trying;
	} else if (succeeded || (trying && !failed_with(model, event, "EALREADY"))) {
		/* AF_UNSPEC has no address, and leaves the socket without a peer. */
		format_address(socket->attempt, event, F_address, F_port);
		socket->connector = thread_ref(thread);
		socket->connecting = trying && !socket->answered;
		if (!socket->answered)
			socket->result = 0;
		g_strlcpy(socket->peer, socket->result ? "" : socket->attempt, ADDRESS_SIZE);
	}
	socket->answered = false;
}

static void connect_ended(struct socket *socket, const struct event *event)
{
	socket->answered = !socket->connecting;
	socket->connecting = false;
	socket->result = event_int(event, F_ret);
	if (socket->result)
		refused(socket);
}

static const char *internet_protocol(int type, int protocol)
{
	static const struct {
		int number;
		const char *name;
	} known[] = {
		{ 1, "icmp" }, { 6, "tcp" }, { 17, "udp" }, { 58, "icmpv6" }, { 132, "sctp" },
		{ 136, "udplite" }, { 262, "mptcp" },
	};

	for (size_t i = 0; type != TYPE_RAW && i < G_N_ELEMENTS(known); i++)
		if (known[i].number == protocol)
			return known[i].name;
	return type == TYPE_RAW ? "raw" : "ip";
}

static void learn_protocol(struct socket *socket, const struct event *event)
{
	const char *family = event_label(event, F_family) ?: "";
	const int type = event_int(event, F_type);
	g_autofree char *name = g_ascii_strdown(family + MIN(strlen(family), strlen("AF_")), -1);

	socket->datagrams = type == TYPE_DATAGRAM || type == TYPE_RAW;
	if (is_internet(event))
		g_strlcpy(socket->protocol, internet_protocol(type, event_int(event, F_protocol)),
			  sizeof(socket->protocol));
	else if (!strcmp(name, "unix") && type != TYPE_STREAM)
		g_strlcpy(socket->protocol,
			  type == TYPE_SEQPACKET ? "unix-seqpacket" : "unix-dgram",
			  sizeof(socket->protocol));
	else
		g_strlcpy(socket->protocol, name, sizeof(socket->protocol));
}

static void learn_ends(struct socket *socket, const struct event *event)
{
	const int state = event_int(event, F_state);

	learn_protocol(socket, event);
	socket->listening = state == STATE_LISTENING;
	/* TCP keeps the addresses of an attempt that has failed. */
	if (is_internet(event) && !socket->datagrams && state == STATE_CLOSED &&
	    (socket->result || event_int(event, F_peer_port) ||
	     !(socket->bound || event_is_dump(event))))
		return;
	if (event_int(event, F_port) || (!is_internet(event) && *event_string(event, F_address)))
		format_address(socket->local, event, F_address, F_port);
	socket->peer_ino = (u64)event_int(event, F_peer_ino) ?: socket->peer_ino;
	if (*event_string(event, F_peer_address))
		format_address(socket->peer, event, F_peer_address, F_peer_port);
	else if (event_int(event, F_peer_ino))
		snprintf(socket->peer, ADDRESS_SIZE, "socket:[%llu]", socket->peer_ino);
	else if (is_internet(event))
		*socket->peer = '\0';
}

static void datagram(struct socket *socket, const struct event *event)
{
	const int port = event_int(event, F_local_port);

	format_address(socket->datagram[event->type == EV_net_recv_from], event, F_address, F_port);
	/* The first datagram binds the socket to a port, on every address. */
	if (port && !*socket->local)
		snprintf(socket->local, ADDRESS_SIZE, "*:%d", port);
}

static void accepted(struct model *model, struct thread *thread, const struct event *event)
{
	const struct file *listener = inodes_find_socket(model->inodes,
							 event_int(event, F_listen_ino));
	struct file *file = file_get_socket(model->inodes, event_int(event, F_ino));
	struct socket *socket = socket_of(file);

	if (listener && listener->socket)
		g_strlcpy(socket->local, listener->socket->local, ADDRESS_SIZE);
	format_address(socket->peer, event, F_address, F_port);
	relabel(file);
	/* Only now: this may be the last reference to the listener. */
	file_put(thread->accepted);
	thread->accepted = file;
}

static void socket_event(struct model *model, struct thread *thread, struct socket *socket,
			 const struct event *event)
{
	switch (event->type) {
	case EV_net_bind:
		if (event_int(event, F_ret))
			break;
		socket->bound = true;
		format_address(socket->local, event, F_address, F_port);
		break;
	case EV_net_connect:
		connect_returned(model, thread, socket, event);
		break;
	case EV_net_connect_result:
		connect_ended(socket, event);
		break;
	case EV_net_send_to:
	case EV_net_recv_from:
		datagram(socket, event);
		break;
	default:
		learn_ends(socket, event);
	}
}

void sockets_event(struct model *model, struct thread *thread, const struct event *event)
{
	struct file *file;

	switch (event->type) {
	case EV_net_accept:
		if (thread && thread->files && event_int(event, F_fd) >= 0)
			accepted(model, thread, event);
		break;
	case EV_net_send:
	case EV_net_recv:
		file = inodes_find_socket(model->inodes, event_int(event, F_ino));
		if (file && file->socket)
			*file->socket->datagram[event->type == EV_net_recv] = '\0';
		break;
	case EV_net_bind:
	case EV_net_connect:
	case EV_net_connect_result:
	case EV_net_send_to:
	case EV_net_recv_from:
	case EV_net_endpoints:
	case EV_statedump_socket:
		file = inodes_find_socket(model->inodes, event_int(event, F_ino));
		if (!file || !file_is_socket(file))
			break;
		socket_event(model, thread, socket_of(file), event);
		relabel(file);
		break;
	default:
		break;
	}
}
