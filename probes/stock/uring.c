// SPDX-License-Identifier: GPL-2.0
/*
 * io_uring. Most of its operations pass the same hooks as the syscalls, so all
 * that they need here is their result. Reads and writes are traced as they
 * complete.
 */
#include <linux/io_uring_types.h>
#include <trace/events/io_uring.h>

#include "fs/uring.h"
#include "hooks/btf.h"
#include "lists.h"
#include "net.h"
#include "open.h"

/* An operation's ways of saying that the request goes on; private to io_uring. */
#define WILL_RETRY		(-EAGAIN)
#define WILL_COMPLETE_LATER	(-EIOCBQUEUED)
#define WILL_REQUEUE		(-3072)
/* A multishot request has ended, with its result in the usual place. */
#define MULTISHOT_ENDED		(-ECANCELED)

/*
 * Requests to open and to close keep their arguments in structures that are in
 * no header. These are the members' offsets, negative if BTF does not tell.
 */
static struct {
	int dirfd, how, fd, slot;
} offsets __ro_after_init;

#define member_of(req, type, name)	((const type *)((const void *)&(req)->cmd + offsets.name))

void __init ltt_uring_init(void)
{
	offsets.dirfd = ltt_btf_offset("io_open", "dfd", sizeof(int));
	offsets.how = ltt_btf_offset("io_open", "how", sizeof(struct open_how));
	offsets.fd = ltt_btf_offset("io_close", "fd", sizeof(int));
	offsets.slot = ltt_btf_offset("io_close", "file_slot", sizeof(u32));
}

static void open_begin(const struct io_kiocb *req)
{
	if (offsets.dirfd < 0 || offsets.how < 0)
		ltt_miss(SITE(fs_open));
	else
		ltt_open_begin(*member_of(req, int, dirfd), member_of(req, struct open_how, how));
}

static void close_failed(const struct io_kiocb *req, int ret)
{
	if (offsets.fd < 0 || offsets.slot < 0)
		ltt_miss(SITE(fs_close));
	else
		trace_fs_close(*member_of(req, u32, slot) ? LTT_FD_DIRECT :
			       *member_of(req, int, fd),
			       ret);
}

/* Leave out the busiest operations, which begin no call. */
static bool may_begin_call(const struct io_kiocb *req)
{
	switch (req->opcode) {
	case IORING_OP_NOP:
	case IORING_OP_POLL_ADD:
	case IORING_OP_RECV:
	case IORING_OP_RECVMSG:
	case IORING_OP_SEND:
	case IORING_OP_SENDMSG:
	case IORING_OP_SEND_ZC:
	case IORING_OP_TIMEOUT:
		return false;
	default:
		return !ltt_request_reads(req) && !ltt_request_writes(req);
	}
}

static bool wants_request(const unsigned long *args)
{
	struct ltt_thread *thread;

	if (!may_begin_call((const struct io_kiocb *)args[0]))
		return false;
	thread = ltt_thread_get(SITES_REQUEST | SITES_URING);
	/* Until on_request() shows that the return hook has room for it. */
	if (thread)
		thread->pending |= LTT_REQUEST_MISSED;
	return thread;
}

static void on_request(const unsigned long *args)
{
	struct io_kiocb *req = (struct io_kiocb *)args[0];
	struct ltt_thread *thread = ltt_thread_find();
	/* The result will overwrite the descriptor. */
	int fd = req->flags & REQ_F_FIXED_FILE ? LTT_FD_DIRECT : req->cqe.fd;

	thread->pending &= ~LTT_REQUEST_MISSED;
	thread->request = req;
	if (req->opcode == IORING_OP_OPENAT || req->opcode == IORING_OP_OPENAT2)
		open_begin(req);
	if (!IS_ENABLED(CONFIG_NET))
		return;
	if (req->opcode == IORING_OP_BIND)
		ltt_bind_begin(fd);
	else if (req->opcode == IORING_OP_CONNECT)
		ltt_connect_begin(fd);
	else if (req->opcode == IORING_OP_LISTEN)
		ltt_listen_begin(fd);
}

static void request_finish(struct ltt_thread *thread, int ret)
{
	if (thread->call.type)
		ltt_call_finish(&thread->call, ret);
	else if (thread->request->opcode == IORING_OP_CLOSE && ret < 0)
		close_failed(thread->request, ret);
	else if (thread->request->opcode == IORING_OP_FALLOCATE)
		ltt_uring_moved(thread->request, NULL, thread->request->file, ret);
	thread->request = NULL;
}

static void request_postpone(struct ltt_thread *thread)
{
	if (IS_ENABLED(CONFIG_NET))
		ltt_connect_postpone(&thread->call);
	/* Only an accept can have a new file and yet go on. */
	if (thread->request->opcode == IORING_OP_ACCEPT && thread->call.files[0])
		ltt_call_finish(&thread->call, 0);
	ltt_call_drop(&thread->call);
	thread->request = NULL;
}

static void after_request(const unsigned long *args, long status)
{
	struct io_kiocb *req = (struct io_kiocb *)args[0];
	struct ltt_thread *thread = ltt_thread_find();
	const int ret = status;

	/* It has completed already, or all state was freed while it slept. */
	if (!thread || thread->request != req)
		return;
	if (ret == WILL_RETRY || ret == WILL_COMPLETE_LATER || ret == WILL_REQUEUE)
		request_postpone(thread);
	else
		request_finish(thread, !ret || ret == MULTISHOT_ENDED ? req->cqe.res : ret);
}

static void splice_request_finish(struct ltt_call *call, long ret)
{
	ltt_uring_moved(ltt_call_thread(call)->request, call->files[0], call->files[1], ret);
}

static const struct ltt_call_type splice_request_type = {
	SITES_URING, .finish = splice_request_finish
};

static void splice_request_begin(unsigned long in, unsigned long out)
{
	struct ltt_thread *thread = ltt_thread_find();
	struct ltt_call *call = thread && thread->request ? ltt_call_begin(&splice_request_type) :
							    NULL;

	if (call) {
		ltt_call_hold(call, 0, (struct file *)in);
		ltt_call_hold(call, 1, (struct file *)out);
	}
}

static void on_splice_files(const unsigned long *args)
{
	splice_request_begin(args[0], args[2]);
}

static void on_tee_files(const unsigned long *args)
{
	splice_request_begin(args[0], args[1]);
}

/* A new file is going into io_uring's own table, where it gets no descriptor. */
static void on_direct_install(const unsigned long *args)
{
	struct ltt_call *call = ltt_call_any();

	if (call)
		ltt_call_hold(call, 0, (struct file *)args[2]);
}

/*
 * A worker posts its completion before the function that issued the request
 * returns. The event must come first, as the program may act on the result at once.
 */
static void completed(struct io_kiocb *req, int ret)
{
	struct ltt_thread *thread;

	if (!req)
		return;
	guard(preempt_notrace)();
	thread = ltt_thread_find();
	if (thread && thread->request == req)
		request_finish(thread, ret);
	ltt_uring_done(req, ret);
}

#ifdef LTT_HAVE_URING_CQE
static void on_complete(void *unused, struct io_ring_ctx *ctx, void *req, struct io_uring_cqe *cqe)
{
	completed(req, cqe->res);
}
#else
static void on_complete(void *unused, void *ctx, void *req, u64 user_data, int res,
			unsigned int flags, u64 extra1, u64 extra2)
{
	completed(req, res);
}
#endif

/* The tracepoint has no request for the completions of a multishot read, but the last. */
static void __maybe_unused on_more(const unsigned long *args)
{
	ltt_trace_uring((struct io_kiocb *)args[0], args[1]);
}

/* A request that asks for no completion, or finds their ring full, skips the tracepoint. */
#ifdef LTT_HAVE_URING_SUBMIT_REQ
static void on_submit(void *unused, struct io_kiocb *req)
#else
static void on_submit(void *unused, struct io_kiocb *req, bool force_nonblock)
#endif
{
	if (req->flags & REQ_F_CQE_SKIP && (ltt_request_reads(req) || ltt_request_writes(req)))
		ltt_miss(SITES_URING);
}

static void on_overflow(void *unused, void *ctx, unsigned long long user_data, s32 res, u32 flags,
			void *overflow)
{
	ltt_miss(SITES_URING);
}

struct ltt_hook ltt_uring_hooks[] = {
	{ { "__io_issue_sqe", "io_issue_sqe" }, "io_kiocb", "io_submit_sqes",
	  SITES_REQUEST | SITES_URING,
	  .wants = wants_request, .entry = on_request, .leave = after_request },
	{ { "do_splice" }, "file,*,file", "io_splice", SITES_URING, .entry = on_splice_files },
	{ { "do_tee" }, "file,file", "io_tee", SITES_URING, .entry = on_tee_files },
	{ { "io_fixed_fd_install" }, "io_kiocb,int,file", "io_openat2",
	  SITE(fs_open) | SITE(net_socket) | SITE(net_accept), .entry = on_direct_install },
	LTT_TAP(io_uring_complete, on_complete, SITES_URING | SITES_REQUEST),
	LTT_TAP(io_uring_cqe_overflow, on_overflow, SITES_URING),
#ifdef LTT_HAVE_URING_SUBMIT_REQ
	LTT_TAP(io_uring_submit_req, on_submit, SITES_URING),
#else
	LTT_TAP(io_uring_submit_sqe, on_submit, SITES_URING),
#endif
#ifdef LTT_HAVE_URING_MULTISHOT
	{ { "io_req_post_cqe" }, "io_kiocb,int,int", "io_read_mshot",
	  SITE(fs_uring_read), .entry = on_more },
#endif
	{ }
};
