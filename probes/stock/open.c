// SPDX-License-Identifier: GPL-2.0
/*
 * fs_open. fds[0] is the directory. The kernel's copy of the name lives until
 * putname(), so an open that succeeds needs no copy of ours.
 */
#include "call.h"
#include "lists.h"
#include "open.h"

static void open_fire(const struct ltt_call *call, int fd, const char *name,
		      const struct file *file)
{
	trace_fs_open(fd, call->fds[0], name, &call->open.how, ltt_file_dev(file),
		      ltt_file_ino(file));
}

static void open_install(struct ltt_call *call, int fd, struct file *file)
{
	if (!call->open.name)
		return;
	open_fire(call, fd, ltt_name(call->open.name), file);
	ltt_call_drop(call);
}

/* It has failed, or io_uring has put files[0] in a table of its own. */
static void open_finish(struct ltt_call *call, long ret)
{
	bool unreadable = ret == -EFAULT || ret == -ENAMETOOLONG || ret == -ENOENT;

	/* The flags were refused before the name was read. */
	if (ret < 0 && !call->names[0].text && !unreadable)
		return;
	if (ret < 0)
		open_fire(call, ret, ltt_call_filename(call, 0), NULL);
	else if (call->files[0] && call->names[0].text)
		open_fire(call, LTT_FD_DIRECT, call->names[0].text, call->files[0]);
	else
		ltt_miss(SITE(fs_open));
}

static const struct ltt_call_type open_type = {
	SITE(fs_open), .install = open_install, .finish = open_finish
};

void ltt_open_begin(int dirfd, const struct open_how *how)
{
	struct ltt_call *call = ltt_call_begin(&open_type);

	if (call) {
		call->fds[0] = dirfd;
		call->open.how = *how;
		call->open.name = NULL;
	}
}

static void on_openat2(const unsigned long *args)
{
	ltt_open_begin(args[0], (const struct open_how *)args[2]);
}

/* Only the first: opening a device may make its driver open another file. */
static void on_file_open(const unsigned long *args)
{
	struct ltt_call *call = ltt_call_of(&open_type);

	if (call && !call->open.name && !call->names[0].text)
		call->open.name = (const struct filename *)args[1];
}

static void on_putname(const unsigned long *args)
{
	const struct filename *name = (const struct filename *)args[0];
	struct ltt_call *call = ltt_call_of(&open_type);

	/* With no descriptor free, this is our only sight of the name. */
	if (call && !call->names[0].text && (!call->open.name || call->open.name == name)) {
		call->open.name = NULL;
		ltt_call_name(call, 0, name);
	}
}

struct ltt_hook ltt_open_hooks[] = {
	{ { "do_sys_openat2" }, "int,*,open_how", "sys_openat", SITE(fs_open),
	  .entry = on_openat2 },
	{ { "do_filp_open", "do_file_open" }, "int,filename", "do_sys_openat2", SITE(fs_open),
	  .entry = on_file_open },
	{ { "putname" }, "filename", "do_sys_openat2", SITE(fs_open), .entry = on_putname },
	{ }
};
