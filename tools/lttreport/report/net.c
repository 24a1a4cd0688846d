// SPDX-License-Identifier: GPL-2.0
/* lttreport net: connections, listeners and pipes. */
#include "model/access.h"
#include "model/descriptors.h"
#include "model/sockets.h"
#include "pipes.h"
#include "report.h"

/* A connection or an attempt at one, a listener, or a datagram socket's traffic with one peer. */
struct row {
	const struct host *host;
	struct file *file;
	struct thread *thread;	/* the last to move bytes, or else the one that made it */
	bool selected;
	const char *role;
	const char *local, *peer;	/* in net->names; NULL if not known */
	bool own_peer;		/* @peer is a datagram's, and not the socket's */
	bool began, failed;	/* in the trace */
	int error;
	u64 begin, end;
	u64 sent, received, accepted;
};

struct net {
	struct host *host;
	struct access_decoder *decoder;
	struct pipes *pipes;
	GStringChunk *names;
	GPtrArray *rows;
	GHashTable *by_socket;	/* the latest row of each, by inode number */
	GHashTable *by_peer;	/* the rows with a peer of their own */
	/* Observers see an event before the model does, so its row is updated at the next one. */
	struct row *stale;
	struct thread *dumped;	/* whose descriptors the dump is listing */
};

static const char *check(const struct host *host)
{
	const bool *has = host->trace->has;

	if (!has[EV_net_connect] && !has[EV_net_accept] && !has[EV_net_send] && !has[EV_net_recv])
		return "net_connect, net_accept, net_send or net_recv";
	host_want(host, "some connections or bytes are missing", EV_net_connect, EV_net_accept,
		  EV_net_listen, EV_net_send, EV_net_recv, EV_OTHER);
	host_want(host, "some protocols, addresses or results are unknown", EV_net_bind,
		  EV_net_endpoints, EV_net_connect_result, EV_net_send_to, EV_net_recv_from,
		  EV_statedump_socket, EV_OTHER);
	host_want(host, "durations are unknown", EV_fs_fd_install, EV_fs_close, EV_OTHER);
	host_want(host, "processes are unknown", EV_sched_switch, EV_OTHER);
	return NULL;
}

static unsigned int peer_hash(const void *key)
{
	const struct row *row = key;

	return g_direct_hash(row->file) ^ g_str_hash(row->peer);
}

static gboolean peer_equal(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	return x->file == y->file && !strcmp(x->peer, y->peer);
}

static const char *keep(struct net *net, const char *name, const char *otherwise)
{
	return *name ? g_string_chunk_insert_const(net->names, name) : otherwise;
}

static struct row *row_find(const struct net *net, u64 ino)
{
	return g_hash_table_lookup(net->by_socket, &ino);
}

static struct row *row_new(struct net *net, struct file *file, struct thread *thread, bool began)
{
	const struct model *model = net->host->model;
	struct row *row = g_new(struct row, 1);

	*row = (struct row){
		.host = net->host,
		.file = file_ref(file),
		.thread = thread,
		.selected = thread && host_selects(net->host, thread),
		.began = began,
		.begin = began ? model->now : model->trace->begin,
	};
	g_ptr_array_add(net->rows, row);
	return row;
}

static struct row *row_begin(struct net *net, u64 ino, struct thread *thread, const char *role)
{
	struct file *file = file_get_socket(net->host->model->inodes, ino);
	struct row *row = row_find(net, ino);

	if (row && !row->end)
		row->end = net->host->model->now;
	row = row_new(net, file, thread, role);
	row->role = role;
	g_hash_table_replace(net->by_socket, &file->ino, row);
	file_put(file);
	net->stale = row;
	return row;
}

static void row_update(struct net *net, struct row *row)
{
	const struct socket *socket = row->file->socket;

	if (!socket || row->failed)
		return;
	row->local = keep(net, socket->local, row->local);
	if (!row->own_peer)
		row->peer = keep(net, socket->peer, row->peer);
	if (socket->listening)
		row->role = "listen";
}

static void row_fail(struct net *net, struct row *row, int error)
{
	row->failed = true;
	row->error = error;
	row->end = net->host->model->now;
}

static void connecting(struct net *net, struct thread *thread, const struct event *event)
{
	const struct model *model = net->host->model;
	const struct file *file = inodes_find_socket(model->inodes, event_int(event, F_ino));
	const struct socket *socket = file ? file->socket : NULL;
	struct row *row = row_find(net, event_int(event, F_ino));
	int error = result_error(event_int(event, F_ret));
	g_autoptr(GString) address = g_string_new(NULL);

	/* A second call on TCP only fetches the outcome of the first. */
	if (row && row->role && socket && !socket->datagrams && !socket->answered &&
	    (!row->failed || row->error == error)) {
		if (error && socket->connecting && !socket_goes_on_trying(model, event) &&
		    strcmp(machine_error(model->machine, error), "EISCONN"))
			row_fail(net, row, error);
		return;
	}
	socket_address(address, event);
	if (!address->len)
		return;
	row = row_begin(net, event_int(event, F_ino), thread, "connect");
	row->peer = keep(net, address->str, NULL);
	if (thread->call.active && thread->call.entered)
		row->begin = thread->call.begin;
	if (socket_goes_on_trying(model, event))
		error = socket && socket->answered ? result_error(socket->result) : 0;
	if (error)
		row_fail(net, row, error);
}

static void on_access(void *data, const struct access *access)
{
	struct net *net = data;
	struct file *file = access->file;
	struct row *row;

	if (!file || (access->kind != ACCESS_READ && access->kind != ACCESS_WRITE) ||
	    access->ret < 0 ||
	    !host_overlaps(net->host, net->host->model->now, net->host->model->now))
		return;
	if (!file_is_socket(file)) {
		pipes_access(net->pipes, access);
		return;
	}
	row = row_find(net, file->ino);
	if (access->peer && !(row && row->peer && !strcmp(row->peer, access->peer))) {
		row = g_hash_table_lookup(net->by_peer,
					  &(struct row){ .file = file, .peer = access->peer });
		if (!row) {
			row = row_new(net, file, access->thread, true);
			row->peer = keep(net, access->peer, NULL);
			row->own_peer = true;
			g_hash_table_add(net->by_peer, row);
		}
		row->end = net->host->model->now;
	}
	row = row ?: row_begin(net, file->ino, access->thread, NULL);
	if (!row->local)
		row_update(net, row);
	row->thread = access->thread;
	row->selected |= host_selects(net->host, access->thread);
	*(access->kind == ACCESS_READ ? &row->received : &row->sent) += access->ret;
}

static void dumped_socket(struct net *net, const struct event *event)
{
	struct row *row = row_find(net, event_int(event, F_ino));

	row = row ?: row_begin(net, event_int(event, F_ino), net->dumped, NULL);
	row->selected |= net->dumped && host_selects(net->host, net->dumped);
	net->stale = row;
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct net *net = data;
	struct row *row;

	if (net->stale)
		row_update(net, g_steal_pointer(&net->stale));
	switch (event->type) {
	case EV_statedump_fd:
		net->dumped = descriptors_owner(net->host->model, event);
		break;
	case EV_statedump_socket:
		dumped_socket(net, event);
		break;
	case EV_net_connect:
		if (thread)
			connecting(net, thread, event);
		break;
	case EV_net_connect_result:
		row = row_find(net, event_int(event, F_ino));
		if (row && !row->failed && result_error(event_int(event, F_ret)))
			row_fail(net, row, result_error(event_int(event, F_ret)));
		break;
	case EV_net_listen:
		row = row_find(net, event_int(event, F_ino));
		if (!event_int(event, F_ret) && !(row && row->role))
			row_begin(net, event_int(event, F_ino), thread, "listen");
		break;
	case EV_net_accept:
		if (event_int(event, F_fd) < 0)
			break;
		row = row_find(net, event_int(event, F_listen_ino)) ?:
		      row_begin(net, event_int(event, F_listen_ino), thread, NULL);
		row->role = "listen";
		row_update(net, row);
		row->accepted += host_overlaps(net->host, event->time, event->time);
		row_begin(net, event_int(event, F_ino), thread, "accept");
		break;
	case EV_net_socketpair:
		for (int i = 0; i < 2 && thread && !event_int(event, F_ret); i++) {
			const struct file *file = fd_file(thread,
							  event_int(event, i ? F_fd1 : F_fd0));

			if (file && file_is_socket(file))
				row_update(net, row_begin(net, file->ino, thread, "pair"));
		}
		break;
	case EV_net_endpoints:
		net->stale = row_find(net, event_int(event, F_ino));
		break;
	default:
		break;
	}
	pipes_event(net->pipes, thread, event);
	access_decode(net->decoder, thread, event);
}

static void *start(struct host *host)
{
	static const struct observer observer = { .event = on_event };
	struct net *net = g_new0(struct net, 1);

	net->host = host;
	net->decoder = access_decoder_new(host->model, on_access, net);
	net->pipes = pipes_new(host);
	net->names = g_string_chunk_new(1 << 12);
	net->rows = g_ptr_array_new();
	net->by_socket = g_hash_table_new(g_int64_hash, g_int64_equal);
	net->by_peer = g_hash_table_new(peer_hash, peer_equal);
	model_watch(host->model, &observer, net);
	return net;
}

static bool is_listener(const struct row *row)
{
	return row->role && !strcmp(row->role, "listen");
}

/* 0 if it was still open, or its end was not seen. */
static u64 end_of(const struct row *row)
{
	const struct file *file = row->file;

	if (row->end)
		return row->end;
	return !file->descriptors && file->closed_at >= row->begin &&
	       row->host->trace->has[EV_fs_close] ? file->closed_at : 0;
}

static const char *result_of(const struct row *row)
{
	const struct socket *socket = row->file->socket;

	if (row->failed)
		return machine_error(row->host->model->machine, row->error);
	if (socket && socket->connecting && !row->sent && !row->received)
		return row->host->trace->has[EV_net_connect_result] ? "connecting" : NULL;
	if (row->own_peer)
		return NULL;
	return end_of(row) ? "closed" : row->file->descriptors ? "open" : NULL;
}

static void put_owner(struct output *out, const char *const keys[4], const struct thread *thread)
{
	const bool known = thread && thread_is_real(thread);

	put_id(out, keys[0], keys[1], known ? thread_pid(thread) : TID_UNKNOWN);
	put_text(out, keys[2], keys[3],
		 known ? (thread->process->leader ?: thread)->comm : NULL);
}

/* Of a unix socket, only the end that was accepted may know the other's inode. */
static GHashTable *link_peers(const struct net *net)
{
	GHashTable *others = g_hash_table_new(g_int64_hash, g_int64_equal);

	for (unsigned int i = 0; i < net->rows->len; i++) {
		struct row *row = net->rows->pdata[i], *other;

		other = row->file->socket && !row->own_peer ?
			row_find(net, row->file->socket->peer_ino) : NULL;
		if (!other)
			continue;
		g_hash_table_insert(others, &row->file->ino, other);
		if (!row->file->socket->datagrams)
			g_hash_table_insert(others, &other->file->ino, row);
	}
	return others;
}

static void put_row(struct output *out, const struct row *row, const struct row *other)
{
	static const char *const owner[] = { "pid", "PID", "comm", "COMM" };
	static const char *const peer[] = { "peer_pid", "PEER PID", "peer_comm", NULL };
	const struct trace *trace = row->host->trace;
	const struct socket *socket = row->file->socket;
	const bool timed = end_of(row) || row->file->descriptors;

	put_host(out, row->host);
	put_owner(out, owner, row->thread);
	put_unsigned(out, "ino", NULL, row->file->ino);
	put_text(out, "protocol", "PROTOCOL", socket &&
		 *socket->protocol ? socket->protocol : NULL);
	put_text(out, "local", is_listener(row) ? "ADDRESS" : "LOCAL", row->local);
	if (is_listener(row)) {
		put_int(known_if(out, trace->has[EV_net_accept]), "accepted", "ACCEPTED",
			row->accepted);
	} else {
		put_text(out, "peer", "PEER", row->peer);
		put_owner(out, peer, other ? other->thread : NULL);
		put_text(out, "role", "ROLE", row->role);
		put_bytes(known_if(out, trace->has[EV_net_send]), "sent_bytes", "SENT", row->sent);
		put_bytes(known_if(out, trace->has[EV_net_recv]), "received_bytes", "RECEIVED",
			  row->received);
	}
	put_time(known_if(out, row->began), "begin_ns", "START", row->begin);
	put_duration(known_if(out, timed), "duration_ns", "DURATION",
		     MAX(end_of(row) ?: trace->end, row->begin) - row->begin);
	put_text(out, "result", "RESULT", result_of(row));
}

static void put_rows(struct net *net, struct output *out, bool listeners)
{
	g_autoptr(GHashTable) others = link_peers(net);

	if (net->stale)
		row_update(net, g_steal_pointer(&net->stale));
	for (unsigned int i = 0; i < net->rows->len; i++) {
		const struct row *row = net->rows->pdata[i];
		const struct socket *socket = row->file->socket;
		/* A datagram socket that is bound, and has no peer, is waiting for any. */
		const bool waits = socket && socket->datagrams && row->local && !row->peer;
		const bool used = row->role || row->peer || row->sent || row->received || waits;

		if (is_listener(row) == listeners && used &&
		    (row->selected || !options_narrow(net->host->options)) &&
		    host_overlaps(net->host, row->begin, end_of(row) ?: net->host->trace->end) &&
		    table_row(out))
			put_row(out, row, row->own_peer ? NULL :
				g_hash_table_lookup(others, &row->file->ino));
	}
}

static void print(const struct fleet *fleet, const GPtrArray *parts, struct output *out)
{
	table_begin(out, "connections", "Connections");
	for (unsigned int i = 0; i < parts->len; i++)
		put_rows(parts->pdata[i], out, false);
	table_end(out);
	table_begin(out, "listeners", "Listeners");
	for (unsigned int i = 0; i < parts->len; i++)
		put_rows(parts->pdata[i], out, true);
	table_end(out);
	table_begin(out, "pipes", "Pipes");
	for (unsigned int i = 0; i < parts->len; i++)
		pipes_put(((struct net *)parts->pdata[i])->pipes, out);
	table_end(out);
}

const struct report net_report = {
	.name = "net",
	.needs = NEEDS_FILES | NEEDS_DEAD | NEEDS_OUTSIDE,
	.check = check,
	.start = start,
	.print = print,
};
