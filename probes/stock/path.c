// SPDX-License-Identifier: GPL-2.0
/* The calls that take a name or a path, but for open, stat and exec. */
#include <linux/fs_struct.h>

#include "call.h"
#include "hooks/symbol.h"
#include "lists.h"

#define name_of(call, index)	ltt_call_filename(call, index)

/* Begin a call with all its arguments as values, and copy those that are names. */
static void named_begin(const struct ltt_call_type *type, const unsigned long *args,
			unsigned int first, int second)
{
	struct ltt_call *call = ltt_call_begin_with(type, args, ARRAY_SIZE(call->values));

	if (call && ltt_call_name(call, 0, (const struct filename *)args[first]) && second >= 0)
		ltt_call_name(call, 1, (const struct filename *)args[second]);
}

/* NAMED_CALL(site, index of a name, index of another or -1, the tracepoint's arguments) */
#define NAMED_CALL(site, first, second, ...)				\
	static void site##_finish(struct ltt_call *call, long ret)	\
	{								\
		const long *arg = call->values;				\
									\
		trace_##site(__VA_ARGS__, ret);				\
	}								\
									\
	static const struct ltt_call_type site##_type = {		\
		SITE(site), .lookup = ltt_call_ignore_lookup, .finish = site##_finish \
	};								\
									\
	static void on_##site(const unsigned long *args)		\
	{								\
		named_begin(&site##_type, args, first, second);		\
	}

NAMED_CALL(fs_unlink, 1, -1, arg[0], name_of(call, 0))
NAMED_CALL(fs_rmdir, 1, -1, arg[0], name_of(call, 0))
NAMED_CALL(fs_mkdir, 1, -1, arg[0], name_of(call, 0), arg[2])
NAMED_CALL(fs_symlink, 0, 2, name_of(call, 0), arg[1], name_of(call, 1))
NAMED_CALL(fs_link, 1, 3, arg[0], name_of(call, 0), arg[2], name_of(call, 1), arg[4])
NAMED_CALL(fs_rename, 1, 3, arg[0], name_of(call, 0), arg[2], name_of(call, 1), arg[4])

static void access_lookup(struct ltt_call *call, const struct filename *name)
{
	if (!call->names[0].text)
		ltt_call_name(call, 0, name);
}

static void access_finish(struct ltt_call *call, long ret)
{
	const long *arg = call->values;

	if (call->names[0].text)
		trace_fs_access(arg[0], name_of(call, 0), arg[2], arg[3], ret);
	else if (ret >= 0)
		ltt_miss(SITE(fs_access));
}

static const struct ltt_call_type access_type = {
	SITE(fs_access), .lookup = access_lookup, .finish = access_finish
};

static void on_access(const unsigned long *args)
{
	ltt_call_begin_with(&access_type, args, 4);
}

/* The calls whose events have a full path, which is their first argument. */
#define PATH_CALL(site, ...)						\
	static void site##_finish(struct ltt_call *call, long ret)	\
	{								\
		const long *arg = call->values;				\
									\
		trace_##site(call->names[0].text, __VA_ARGS__, ret);	\
	}								\
									\
	static const struct ltt_call_type site##_type = {		\
		SITE(site), .finish = site##_finish			\
	};								\
									\
	static void on_##site(const unsigned long *args)		\
	{								\
		struct ltt_call *call = ltt_call_begin_with(&site##_type, args, 3); \
									\
		if (call)						\
			ltt_call_path(call, (const struct path *)args[0]); \
	}

PATH_CALL(fs_chmod, arg[1])
PATH_CALL(fs_chown, arg[1], arg[2])
PATH_CALL(fs_truncate, arg[1])

static void on_ftruncate(const unsigned long *args)
{
	const struct file *file = (const struct file *)args[0];

	on_fs_truncate((unsigned long[]){ (unsigned long)&file->f_path, args[1], 0 });
}

static void fd_path_begin(const struct ltt_call_type *type, const unsigned long *args)
{
	struct ltt_call *call = ltt_call_begin_with(type, args, 2);

	if (!call)
		return;
	if (ltt_call_hold_fd(call, 0, args[0]))
		ltt_call_path(call, &call->files[0]->f_path);
	else
		ltt_call_drop(call);
}

static void on_ftruncate_fd(const unsigned long *args)
{
	fd_path_begin(&fs_truncate_type, args);
}

/* Only a failure gets here. It has an event if the directory was found. */
static void chdir_finish(struct ltt_call *call, long ret)
{
	if (!ret)
		ltt_miss(SITE(fs_chdir));
	else if (call->names[0].text)
		trace_fs_chdir(call->names[0].text, ret);
}

static const struct ltt_call_type chdir_type = {
	SITE(fs_chdir), .found = ltt_call_path, .finish = chdir_finish
};

static void on_chdir(const unsigned long *args)
{
	ltt_call_begin(&chdir_type);
}

static void on_fchdir(const unsigned long *args)
{
	fd_path_begin(&chdir_type, args);
}

/* setns() comes here too, and may first try the change on a copy. */
static void on_set_directory(const unsigned long *args)
{
	struct ltt_call *call = ltt_call_of(&chdir_type);

	if ((struct fs_struct *)args[0] != current->fs)
		return;
	ltt_trace(fs_chdir, (const struct path *)args[1], 0);
	if (call)
		ltt_call_drop(call);
}

/* filename_lookup(dirfd, name, flags, path). The kernel also looks up names of its own. */
static bool is_lookup(const unsigned long *args)
{
	static struct ltt_callers kernel = { { "kern_path", "vfs_path_lookup" } };
	struct ltt_call *call = ltt_call_any();

	if (ltt_callers_have(&kernel, args[LTT_HOOK_CALLER]))
		return false;
	if (!call || !call->type->lookup)
		return true;
	call->type->lookup(call, (const struct filename *)args[1]);
	return false;
}

static void after_lookup(const unsigned long *args, long ret)
{
	/* realpath() makes many of these, and they change nothing. */
	static struct ltt_callers readlink = { { "readlinkat" } };
	struct ltt_call *call = ltt_call_any();

	ltt_resolved(!(int)ret && !ltt_callers_have(&readlink, args[LTT_HOOK_CALLER]),
		     (const struct path *)args[3], NULL);
	trace_fs_lookup(args[0], ltt_name((const struct filename *)args[1]), ret);
	if (call && call->type->found && !(int)ret)
		call->type->found(call, (const struct path *)args[3]);
}

/* filename_parentat(dirfd, name, flags, parent, last, type). Type 0 is an ordinary name. */
static void after_parent(const unsigned long *args, long ret)
{
	ltt_resolved(!(int)ret && !*(const int *)args[5], (const struct path *)args[3],
		     (const struct qstr *)args[4]);
}

/* filename_create(dirfd, name), for a call that has no event of its own. */
static bool is_creation(const unsigned long *args)
{
	static struct ltt_callers plain = { { "mknodat", "user_path" } };

	return ltt_callers_have(&plain, args[LTT_HOOK_CALLER]);
}

static void after_creation(const unsigned long *args, long ret)
{
	trace_fs_lookup(args[0], ltt_name((const struct filename *)args[1]),
			IS_ERR_VALUE(ret) ? ret : 0);
}

#define NAMED_HOOK(name, via, parameters, site, others)			\
	{ { "do_" name, "filename_" name }, parameters, via, SITE(site) | (others), \
	  .entry = on_##site }

struct ltt_hook ltt_path_hooks[] = {
	NAMED_HOOK("unlinkat", "sys_unlinkat", "int,filename", fs_unlink, 0),
	NAMED_HOOK("rmdir", "sys_unlinkat", "int,filename", fs_rmdir, 0),
	NAMED_HOOK("mkdirat", "sys_mkdirat", "int,filename,int", fs_mkdir, 0),
	NAMED_HOOK("symlinkat", "sys_symlinkat", "filename,int,filename", fs_symlink, 0),
	NAMED_HOOK("linkat", "sys_linkat", "int,filename,int,filename,int", fs_link,
		   SITE(fs_lookup)),
	NAMED_HOOK("renameat2", "sys_renameat2", "int,filename,int,filename,int", fs_rename, 0),
	{ { "do_faccessat" }, "int,*,int,int", "sys_faccessat", SITE(fs_access) | SITE(fs_lookup),
	  .entry = on_access },

	{ { "chmod_common" }, "path,int", "sys_fchmodat", SITE(fs_chmod), .entry = on_fs_chmod },
	{ { "chown_common" }, "path,int,int", "sys_fchownat", SITE(fs_chown),
	  .entry = on_fs_chown },
	{ { "vfs_truncate" }, "path,int", "sys_truncate", SITE(fs_truncate),
	  .entry = on_fs_truncate },
	{ { "do_ftruncate" }, "file,int", "sys_ftruncate", SITE(fs_truncate),
	  .entry = on_ftruncate },
	{ { "do_sys_ftruncate" }, "int,int", "sys_ftruncate", SITE(fs_truncate), LTT_HOOK_FALLBACK,
	  .entry = on_ftruncate_fd },

	LTT_SYSCALL_HOOK("sys_chdir", on_chdir, SITE(fs_chdir)),
	LTT_SYSCALL_HOOK("sys_fchdir", on_fchdir, SITE(fs_chdir)),
	{ { "set_fs_pwd" }, "fs_struct,path", "sys_chdir", SITE(fs_chdir),
	  .entry = on_set_directory },

	{ { "filename_lookup" }, "int,filename,int,path", "do_faccessat",
	  SITE(fs_lookup) | SITE(fs_access) | SITE(fs_chdir) | SITE(fs_resolved),
	  .wants = is_lookup, .leave = after_lookup },
	{ { "__filename_parentat", "filename_parentat" }, "int,filename,int,path,qstr,*",
	  "filename_create", SITE(fs_resolved), .wants = ltt_hook_always, .leave = after_parent },
	{ { "filename_create" }, "int,filename", "sys_mknodat", SITE(fs_lookup),
	  .wants = is_creation, .leave = after_creation },
	{ }
};
