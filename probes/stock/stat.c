// SPDX-License-Identifier: GPL-2.0
/*
 * fs_stat. Its values are the directory and the flags. The result lies in the
 * syscall's stack frame, so it is traced on its way out to user space.
 */
#include "call.h"
#include "lists.h"

/* fs_lookup needs these calls too, to know that their look-ups are not its own. */
#define SITES_STAT	(SITE(fs_stat) | SITE(fs_lookup))

static void stat_finish(struct ltt_call *call, long ret)
{
	if (ret < 0)
		trace_fs_stat(call->values[0], ltt_call_filename(call, 0), call->values[1], NULL,
			      ret);
	else
		ltt_miss(SITE(fs_stat));
}

static const struct ltt_call_type stat_type = {
	SITE(fs_stat), .lookup = ltt_call_ignore_lookup, .finish = stat_finish
};

/* The outermost function has the flags as the caller gave them. */
static struct ltt_call *stat_begin(unsigned long dirfd, unsigned long flags)
{
	return ltt_call_of(&stat_type) ?:
	       ltt_call_begin_with(&stat_type, (unsigned long[]){ dirfd, flags }, 2);
}

static void on_fstatat(const unsigned long *args)
{
	stat_begin(args[0], args[3]);
}

static void on_fstat(const unsigned long *args)
{
	stat_begin(args[0], AT_EMPTY_PATH);
}

static void on_statx(const unsigned long *args)
{
	stat_begin(args[0], args[2]);
}

static void on_statx_fd(const unsigned long *args)
{
	stat_begin(args[0], args[1]);
}

/* stat() and lstat() may come straight here, with a flag that the kernel has added. */
static void on_stat_name(const unsigned long *args)
{
	struct ltt_call *call = stat_begin(args[0], args[2] & ~AT_NO_AUTOMOUNT);

	if (call)
		ltt_call_name(call, 0, (const struct filename *)args[1]);
}

static void on_result(const struct kstat *stat)
{
	struct ltt_call *call = ltt_call_of(&stat_type);

	if (!call)
		return;
	trace_fs_stat(call->values[0], ltt_call_filename(call, 0), call->values[1], stat, 0);
	ltt_call_drop(call);
}

static void on_copy_out(const unsigned long *args)
{
	on_result((const struct kstat *)args[0]);
}

static void on_copy_out_32(const unsigned long *args)
{
	on_result((const struct kstat *)args[1]);
}

#define OLD_LAYOUT(name, parameters, handler)				\
	{ { name }, parameters, NULL, SITE(fs_stat), LTT_HOOK_OPTIONAL, .entry = (handler) }

struct ltt_hook ltt_stat_hooks[] = {
	{ { "vfs_fstatat" }, "int,*,kstat,int", "sys_newfstatat", SITES_STAT, .entry = on_fstatat },
	{ { "vfs_fstat" }, "int,kstat", "sys_newfstat", SITES_STAT, .entry = on_fstat },
	{ { "do_statx" }, "int,filename,int", "sys_statx", SITES_STAT, .entry = on_statx },
	{ { "do_statx_fd" }, "int,int", "sys_statx", SITES_STAT, LTT_HOOK_OPTIONAL,
	  .entry = on_statx_fd },
	{ { "vfs_statx" }, "int,filename,int", "do_statx", SITES_STAT, .entry = on_stat_name },
	{ { "cp_new_stat" }, "kstat", "sys_newfstatat", SITE(fs_stat), .entry = on_copy_out },
	{ { "cp_statx" }, "kstat", "do_statx", SITE(fs_stat), .entry = on_copy_out },
	OLD_LAYOUT("cp_compat_stat", "kstat", on_copy_out),
	OLD_LAYOUT("cp_new_stat64", "kstat", on_copy_out),
	OLD_LAYOUT("cp_old_stat", "kstat", on_copy_out),
	OLD_LAYOUT("cp_stat64", "*,kstat", on_copy_out_32),
	{ }
};
