// SPDX-License-Identifier: GPL-2.0
/* Sockets. files[0] is the socket, and files[1] the one that listens. */
#include <linux/hash.h>
#include <linux/io_uring_types.h>

#include "lists.h"
#include "net.h"
#include "probes/common/sockets.h"

static void socket_finish(struct ltt_call *call, long ret)
{
	const long *arg = call->values;

	trace_net_socket(ret >= 0 && call->files[0] ? LTT_FD_DIRECT : ret, arg[0], arg[1], arg[2]);
}

static const struct ltt_call_type socket_type = { SITE(net_socket), .finish = socket_finish };

static void on_socket(const unsigned long *args)
{
	ltt_call_begin_with(&socket_type, args, 3);
}

static void pair_finish(struct ltt_call *call, long ret)
{
	const long *arg = call->values;

	trace_net_socketpair(ret ? -1 : call->fds[0], ret ? -1 : call->fds[1], arg[0], arg[1],
			     arg[2], ret);
}

static const struct ltt_call_type pair_type = {
	SITE(net_socketpair), .install = ltt_call_note_pair, .finish = pair_finish
};

static void on_socketpair(const unsigned long *args)
{
	ltt_call_begin_with(&pair_type, args, 3);
}

/* A call that is refused before it has its socket or its address has no event. */
static bool reached_socket(struct ltt_call *call, long ret)
{
	if (!call->informed && ret >= 0)
		ltt_miss(call->type->sites);
	return call->informed;
}

static void begin_on_fd(const struct ltt_call_type *type, int fd, long value)
{
	struct ltt_call *call = ltt_call_begin(type);

	if (call) {
		call->fds[0] = fd;
		call->values[0] = value;
	}
}

/* Only the first: a protocol may go on to use a socket of its own. */
static struct ltt_call *take_socket(const struct ltt_call_type *type, struct file *file)
{
	struct ltt_call *call = ltt_call_of(type);

	if (!call || call->informed)
		return NULL;
	ltt_call_hold(call, 0, file);
	call->informed = true;
	return call;
}

static void take_address(const struct ltt_call_type *type, struct file *file,
			 const unsigned long *args)
{
	struct ltt_call *call = take_socket(type, file);

	if (!call)
		return;
	call->address.length = clamp_t(int, args[2], 0, sizeof(call->address.raw));
	memcpy(&call->address.raw, (const void *)args[1], call->address.length);
}

static void bind_finish(struct ltt_call *call, long ret)
{
	if (reached_socket(call, ret))
		ltt_trace(net_bind, call->fds[0], call->files[0], &call->address.raw,
			  call->address.length, ret);
}

static const struct ltt_call_type bind_type = { SITE(net_bind), .finish = bind_finish };

void ltt_bind_begin(int fd)
{
	begin_on_fd(&bind_type, fd, 0);
}

static void on_bind(const unsigned long *args)
{
	ltt_bind_begin(args[0]);
}

static void on_bind_address(const unsigned long *args)
{
	take_address(&bind_type, ((struct socket *)args[0])->file, args);
}

/* The addresses of io_uring's connects in progress. A collision costs a counted loss. */
static struct attempt {
	u64 ino;
	struct sockaddr_storage raw;
	int length;
} attempts[256];

static DEFINE_RAW_SPINLOCK(attempts_lock);

static struct attempt *attempt_of(const struct file *socket)
{
	return &attempts[ltt_file_ino(socket) % ARRAY_SIZE(attempts)];
}

static void recall_attempt(struct ltt_call *call, struct file *socket)
{
	const struct attempt *attempt = attempt_of(socket);
	unsigned long flags;

	raw_spin_lock_irqsave(&attempts_lock, flags);
	call->informed = attempt->ino == ltt_file_ino(socket);
	call->address.raw = attempt->raw;
	call->address.length = attempt->length;
	raw_spin_unlock_irqrestore(&attempts_lock, flags);
}

static void connect_finish(struct ltt_call *call, long ret)
{
	const struct io_kiocb *request = ltt_call_thread(call)->request;
	struct file *socket = call->files[0];

	if (request && request->file && !call->informed && sock_from_file(request->file)) {
		socket = request->file;
		recall_attempt(call, socket);
		if (!call->informed && ret < 0)
			ltt_miss(SITE(net_connect));
	}
	if (reached_socket(call, ret))
		ltt_trace(net_connect, call->fds[0], socket, &call->address.raw,
			  call->address.length, ret);
}

static const struct ltt_call_type connect_type = { SITE(net_connect), .finish = connect_finish };

void ltt_connect_postpone(struct ltt_call *call)
{
	unsigned long flags;

	if (call->type != &connect_type || !call->informed)
		return;
	raw_spin_lock_irqsave(&attempts_lock, flags);
	*attempt_of(call->files[0]) = (struct attempt){
		ltt_file_ino(call->files[0]), call->address.raw, call->address.length
	};
	raw_spin_unlock_irqrestore(&attempts_lock, flags);
}

void ltt_connect_begin(int fd)
{
	begin_on_fd(&connect_type, fd, 0);
}

static void on_connect(const unsigned long *args)
{
	ltt_connect_begin(args[0]);
}

static void on_connect_address(const unsigned long *args)
{
	take_address(&connect_type, (struct file *)args[0], args);
}

static void listen_finish(struct ltt_call *call, long ret)
{
	if (reached_socket(call, ret))
		ltt_trace(net_listen, call->fds[0], call->files[0], call->values[0], ret);
}

static const struct ltt_call_type listen_type = { SITE(net_listen), .finish = listen_finish };

void ltt_listen_begin(int fd)
{
	begin_on_fd(&listen_type, fd, 0);
}

static void on_listen(const unsigned long *args)
{
	begin_on_fd(&listen_type, args[0], args[1]);
}

/* This has the backlog as it was asked for. Only io_uring is sure to call it. */
static void __maybe_unused on_listen_backlog(const unsigned long *args)
{
	struct ltt_call *call = ltt_call_of(&listen_type);

	if (call)
		call->values[0] = args[1];
}

static void on_listen_socket(const unsigned long *args)
{
	take_socket(&listen_type, ((struct socket *)args[0])->file);
}

static void accepted(struct ltt_call *call, int fd, struct file *file)
{
	struct ltt_endpoints ends;

	if (!ltt_endpoints_read(&ends, file))
		ends.peer = (struct ltt_address){ };
	trace_net_accept(fd, ltt_file_ino(file), call->files[1], &ends.peer);
}

static void accept_install(struct ltt_call *call, int fd, struct file *file)
{
	accepted(call, fd, file);
	ltt_call_drop(call);
}

/* It has failed, or io_uring has put files[0] in a table of its own, or waits for more. */
static void accept_finish(struct ltt_call *call, long ret)
{
	if (ret < 0)
		accepted(call, ret, NULL);
	else if (call->files[0])
		accepted(call, LTT_FD_DIRECT, call->files[0]);
	else if (!ltt_call_thread(call)->request)
		ltt_miss(SITE(net_accept));
}

static const struct ltt_call_type accept_type = {
	SITE(net_accept), .install = accept_install, .finish = accept_finish
};

static void on_accept(const unsigned long *args)
{
	struct ltt_call *call = ltt_call_of(&accept_type);

	/* One request of io_uring can accept many, and goes on only after a success. */
	if (call)
		ltt_call_finish(call, 0);
	call = ltt_call_begin(&accept_type);
	if (call)
		ltt_call_hold(call, 1, (struct file *)args[0]);
}

#ifndef LTT_HAVE_SOCK_LENGTH
/*
 * Without these tracepoints it takes return hooks, as one syscall can send or
 * receive many times. sendmmsg() and recvmmsg() may skip the usual functions for
 * every message but the first.
 */
static void after_send(const unsigned long *args, long ret)
{
	struct ltt_thread *thread = in_task() ? ltt_thread_find() : NULL;

	if (thread)
		thread->sent = true;
	trace_sock_send_length(((struct socket *)args[0])->sk, ret, 0);
}

static bool is_batched_send(const unsigned long *args)
{
	struct ltt_thread *thread = args[3] ? ltt_thread_get(SITE(sock_send_length)) : NULL;

	if (thread)
		thread->sent = false;
	return thread;
}

static void after_batched_send(const unsigned long *args, long ret)
{
	struct ltt_thread *thread = ltt_thread_find();

	if (thread && !thread->sent)
		after_send(args, ret);
}

static void after_receive(const unsigned long *args, long ret)
{
	trace_sock_recv_length(((struct socket *)args[0])->sk, ret, args[2]);
}

static bool is_batched_receive(const unsigned long *args)
{
	return (int)args[5];
}

static void after_batched_receive(const unsigned long *args, long ret)
{
	const struct socket *socket = (const struct socket *)args[0];

	trace_sock_recv_length(socket->sk, ret,
			       args[4] | (socket->file->f_flags & O_NONBLOCK ? MSG_DONTWAIT : 0));
}
#endif

struct ltt_hook ltt_net_hooks[] = {
	{ { "__sys_socket" }, "int,int,int", "sys_socket", SITE(net_socket), .entry = on_socket },
	{ { "__sys_socketpair" }, "int,int,int", "sys_socketpair", SITE(net_socketpair),
	  .entry = on_socketpair },
	{ { "__sys_bind" }, "int", "sys_bind", SITE(net_bind), .entry = on_bind },
	{ { "security_socket_bind" }, "socket,*,int", "__sys_bind", SITE(net_bind),
	  .entry = on_bind_address },
	{ { "__sys_connect" }, "int", "sys_connect", SITE(net_connect), .entry = on_connect },
	{ { "__sys_connect_file" }, "file,*,int", "__sys_connect", SITE(net_connect),
	  .entry = on_connect_address },
	{ { "__sys_listen" }, "int,int", "sys_listen", SITE(net_listen), .entry = on_listen },
	{ { "security_socket_listen" }, "socket", "__sys_listen", SITE(net_listen),
	  .entry = on_listen_socket },
	{ { "do_accept" }, "file", "sys_accept4", SITE(net_accept), .entry = on_accept },
#ifdef CONFIG_IO_URING
	{ { "__sys_socket_file" }, "int,int,int", "io_socket", SITE(net_socket),
	  .entry = on_socket },
#ifdef LTT_HAVE_URING_BIND
	{ { "__sys_listen_socket" }, "socket,int", "io_listen", SITE(net_listen),
	  .entry = on_listen_backlog },
#endif
#endif
#ifndef LTT_HAVE_SOCK_LENGTH
	{ { "__sock_sendmsg" }, "socket,msghdr", "__sys_sendto", SITE(sock_send_length),
	  .wants = ltt_hook_always, .leave = after_send },
	{ { "____sys_sendmsg" }, "socket,msghdr,int,used_address", "__sys_sendmmsg",
	  SITE(sock_send_length), .wants = is_batched_send, .leave = after_batched_send },
	{ { "sock_recvmsg" }, "socket,msghdr,int", "__sys_recvfrom", SITE(sock_recv_length),
	  .wants = ltt_hook_always, .leave = after_receive },
	{ { "____sys_recvmsg" }, "socket,msghdr,*,*,int,int", "do_recvmmsg",
	  SITE(sock_recv_length), .wants = is_batched_receive, .leave = after_batched_receive },
#endif
	{ }
};
