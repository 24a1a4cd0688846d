// SPDX-License-Identifier: GPL-2.0
/*
 * Descriptors as they appear and go. As with the patches, one is traced before
 * it is published, and goes under file_lock, so that the events about one number
 * are in the order of its uses.
 */
#include <linux/fdtable.h>

#include "call.h"
#include "lists.h"
#include "port.h"

/* Those of the calls that have an install(). */
#define SITES_INSTALLING	(SITE(fs_open) | SITE(fs_pipe) | SITE(net_socketpair) | \
				 SITE(net_accept))

static void on_install(const unsigned long *args)
{
	struct file *file = (struct file *)args[1];
	struct ltt_call *call = ltt_call_any();

	if (call && call->type->install)
		call->type->install(call, args[0], file);
	ltt_trace(fs_fd_install, args[0], file);
}

static bool is_open(const struct fdtable *table, unsigned int fd)
{
	return fd < table->max_fds && rcu_access_pointer(table->fd[fd]);
}

static void on_close_locked(const unsigned long *args)
{
	if (is_open(files_fdtable((struct files_struct *)args[0]), args[1]))
		trace_fs_close(args[1], 0);
}

static void on_dup2_locked(const unsigned long *args)
{
	const struct fdtable *table = files_fdtable((struct files_struct *)args[0]);
	const unsigned int fd = args[2];

	if (is_open(table, fd))
		trace_fs_close(fd, 0);
	else if (test_bit(fd, table->open_fds))
		return;		/* EBUSY: another thread is about to install it */
	ltt_trace(fs_fd_install, fd, (struct file *)args[1]);
}

/* By now the table is the thread's alone, so these are exactly the ones that will go. */
static void on_close_on_exec(const unsigned long *args)
{
	const struct fdtable *table;
	unsigned int fd;

	guard(rcu)();
	table = files_fdtable((struct files_struct *)args[0]);
	for_each_set_bit(fd, table->close_on_exec, table->max_fds)
		if (is_open(table, fd))
			trace_fs_close(fd, 0);
}

static void close_finish(struct ltt_call *call, long ret)
{
	ltt_close_failed(call->values[0], ret);
}

static const struct ltt_call_type close_type = { SITE(fs_close), .finish = close_finish };

static void on_close(const unsigned long *args)
{
	ltt_call_begin_with(&close_type, args, 1);
}

static void range_finish(struct ltt_call *call, long ret)
{
	if (!ret)
		trace_fs_close_range(call->values[0], call->values[1], call->values[2]);
	else if (call->informed)
		ltt_miss(SITE(fs_unshare));	/* the copy that we announced has failed */
}

static const struct ltt_call_type range_type = {
	SITE(fs_close_range) | SITE(fs_unshare), .finish = range_finish
};

static void on_close_range(const unsigned long *args)
{
	ltt_call_begin_with(&range_type, args, 3);
}

/* exec and close_range go on to close descriptors in the copy, so this cannot wait. */
static void on_table_copy(const unsigned long *args)
{
	struct ltt_call *call = ltt_call_any();

	if (!call || !(call->type == &range_type || call->type->sites & SITE(fs_exec)))
		return;
	call->informed = true;
	trace_fs_unshare(true, false);
}

static void unshare_finish(struct ltt_call *call, long ret)
{
	bool files = call->values[0] != (long)current->files;
	bool cwd = call->values[1] != (long)current->fs;

	if (files || cwd)
		trace_fs_unshare(files, cwd);
}

static const struct ltt_call_type unshare_type = { SITE(fs_unshare), .finish = unshare_finish };

static void on_unshare(const unsigned long *args)
{
	const unsigned long before[] = { (long)current->files, (long)current->fs };

	ltt_call_begin_with(&unshare_type, before, ARRAY_SIZE(before));
}

static void dup_finish(struct ltt_call *call, long ret)
{
	trace_fs_dup(ret, call->values[0]);
}

static const struct ltt_call_type dup_type = { SITE(fs_dup), .finish = dup_finish };

static void on_dup(const unsigned long *args)
{
	ltt_call_begin_with(&dup_type, args, 1);
}

static void on_fcntl_dup(const unsigned long *args)
{
	const unsigned long fd = ltt_first_argument();

	on_dup(&fd);
}

static void pipe_finish(struct ltt_call *call, long ret)
{
	trace_fs_pipe(call->fds, call->values[1], ret);
}

static const struct ltt_call_type pipe_type = {
	SITE(fs_pipe), .install = ltt_call_note_pair, .finish = pipe_finish
};

static void on_pipe(const unsigned long *args)
{
	ltt_call_begin_with(&pipe_type, args, 2);
}

struct ltt_hook ltt_descriptor_hooks[] = {
	{ { "fd_install" }, "int,file", "do_sys_openat2", SITE(fs_fd_install) | SITES_INSTALLING,
	  .entry = on_install },
	{ { "do_dup2" }, "files_struct,file,int", "sys_dup3", SITE(fs_fd_install) | SITE(fs_close),
	  .entry = on_dup2_locked },
	{ { "file_close_fd_locked", "pick_file" }, "files_struct,int", "sys_close", SITE(fs_close),
	  .entry = on_close_locked },
	{ { "do_close_on_exec" }, "files_struct", "begin_new_exec", SITE(fs_close),
	  .entry = on_close_on_exec },
	{ { "dup_fd" }, "files_struct", "unshare_files", SITE(fs_unshare), .entry = on_table_copy },
	{ { "f_dupfd" }, "int,file", "sys_fcntl", SITE(fs_dup), .entry = on_fcntl_dup },
	{ { "do_pipe2" }, "*,int", "sys_pipe2", SITE(fs_pipe), .entry = on_pipe },
	LTT_SYSCALL_HOOK("sys_close", on_close, SITE(fs_close)),
	LTT_SYSCALL_HOOK("sys_close_range", on_close_range,
			 SITE(fs_close_range) | SITE(fs_unshare)),
	LTT_SYSCALL_HOOK("sys_unshare", on_unshare, SITE(fs_unshare)),
	LTT_SYSCALL_HOOK("sys_dup", on_dup, SITE(fs_dup)),
	LTT_SYSCALL_HOOK("sys_dup2", on_dup, SITE(fs_dup)),
	LTT_SYSCALL_HOOK("sys_dup3", on_dup, SITE(fs_dup)),
	{ }
};
