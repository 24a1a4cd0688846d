// SPDX-License-Identifier: GPL-2.0
/* Reads, writes, copies between descriptors, and mappings. */
#include <linux/compat.h>
#include <linux/uio.h>

#include "call.h"
#include "lists.h"
#include "port.h"

#define SITES_RW	(SITE(fs_read) | SITE(fs_write))

/* The values of a read or a write. It is informed once it has the count. */
enum { COUNT, AIMED, LANDED };

static bool rw_is_whole(struct ltt_call *call, long ret)
{
	/* A vector that is empty, or cannot be read, is never counted up. */
	if (call->informed || !ret)
		return true;
	if (ret > 0)
		ltt_miss(call->type->sites);
	return false;
}

static void read_finish(struct ltt_call *call, long ret)
{
	const loff_t start = call->values[AIMED];

	if (rw_is_whole(call, ret))
		trace_fs_read(call->fds[0], call->files[0], call->values[COUNT], start, &start,
			      ret);
}

static void write_finish(struct ltt_call *call, long ret)
{
	const loff_t start = call->values[ret > 0 ? LANDED : AIMED], end = start + max(ret, 0L);

	if (rw_is_whole(call, ret))
		trace_fs_write(call->fds[0], call->files[0], call->values[COUNT], start, &end, ret);
}

static const struct ltt_call_type read_type = { SITE(fs_read), .finish = read_finish };
static const struct ltt_call_type write_type = { SITE(fs_write), .finish = write_finish };

/* The four functions take a file, a buffer or a vector, its length, and a position. */
static void rw_begin(const struct ltt_call_type *type, const unsigned long *args, bool vector)
{
	const loff_t *position = (const loff_t *)args[3];
	struct ltt_call *call = ltt_call_begin(type);

	if (!call)
		return;
	ltt_call_borrow(call, 0, (struct file *)args[0]);
	call->fds[0] = ltt_first_argument();
	call->informed = !vector;
	call->values[COUNT] = vector ? 0 : args[2];
	call->values[AIMED] = position ? *position : 0;
	call->values[LANDED] = call->values[AIMED];
}

static void on_read(const unsigned long *args)
{
	rw_begin(&read_type, args, false);
}

static void on_write(const unsigned long *args)
{
	rw_begin(&write_type, args, false);
}

static void on_readv(const unsigned long *args)
{
	rw_begin(&read_type, args, true);
}

static void on_writev(const unsigned long *args)
{
	rw_begin(&write_type, args, true);
}

/* rw_verify_area(direction, file, position, count) has a vector's sum. */
static void on_verify_area(const unsigned long *args)
{
	struct ltt_call *call = ltt_call_any();

	if (call && call->type->sites & SITES_RW && !call->informed) {
		call->values[COUNT] = args[3];
		call->informed = true;
	}
}

/* With the inode locked, this is where an append learns its position. */
static void on_write_checks(const unsigned long *args)
{
	const struct kiocb *iocb = (const struct kiocb *)args[0];
	struct ltt_call *call = iocb->ki_flags & IOCB_APPEND ? ltt_call_of(&write_type) : NULL;

	if (call)
		call->values[LANDED] = i_size_read(iocb->ki_filp->f_mapping->host);
}

/* On a file without positions, pread and pwrite fail before vfs_read() or vfs_write(). */
static void positioned_begin(const struct ltt_call_type *type, const unsigned long *args,
			     fmode_t needed)
{
	struct ltt_call *call = ltt_call_begin(type);

	if (!call)
		return;
	if (!ltt_call_hold_fd(call, 0, args[0]) || call->files[0]->f_mode & (needed | FMODE_PATH)) {
		ltt_call_drop(call);
		return;
	}
	call->fds[0] = args[0];
	call->informed = true;
	call->values[COUNT] = args[2];
	call->values[AIMED] = args[3];
	call->values[LANDED] = args[3];
}

static void on_pread(const unsigned long *args)
{
	positioned_begin(&read_type, args, FMODE_PREAD);
}

static void on_pwrite(const unsigned long *args)
{
	positioned_begin(&write_type, args, FMODE_PWRITE);
}

/* The values of a copy are its input, its output and its count. */
static void sendfile_finish(struct ltt_call *call, long ret)
{
	trace_fs_sendfile(call->values[0], call->values[1], call->values[2], ret);
}

static void splice_finish(struct ltt_call *call, long ret)
{
	trace_fs_splice(call->values[0], call->values[1], call->values[2], ret);
}

static const struct ltt_call_type sendfile_type = { SITE(fs_sendfile), .finish = sendfile_finish };
static const struct ltt_call_type splice_type = { SITE(fs_splice), .finish = splice_finish };

static void on_sendfile(const unsigned long *args)
{
	ltt_call_begin_with(&sendfile_type, (unsigned long[]){ args[1], args[0], args[3] }, 3);
}

static void on_copy_file_range(const unsigned long *args)
{
	ltt_call_begin_with(&sendfile_type, (unsigned long[]){ args[0], args[2], args[4] }, 3);
}

static void on_splice(const unsigned long *args)
{
	ltt_call_begin_with(&splice_type, (unsigned long[]){ args[0], args[2], args[4] }, 3);
}

static void on_tee(const unsigned long *args)
{
	ltt_call_begin_with(&splice_type, args, 3);
}

/* The values of a mapping: the arguments of ksys_mmap_pgoff(), less the address. */
enum { LENGTH, PROT, FLAGS, FD, PAGE_OFFSET_IN_FILE };

static void mmap_finish(struct ltt_call *call, long ret)
{
	const long *values = call->values;

	/* A 32-bit task's result may have been sign-extended. */
	if (!IS_ERR_VALUE(ret) && in_compat_syscall())
		ret = (u32)ret;
	if (call->informed)
		ltt_trace(mm_mmap, values[FD], call->files[0], values[LENGTH], values[PROT],
			  values[FLAGS], values[PAGE_OFFSET_IN_FILE], ret);
	else if (!IS_ERR_VALUE(ret))
		ltt_miss(SITE(mm_mmap));
}

static const struct ltt_call_type mmap_type = { SITE(mm_mmap), .finish = mmap_finish };

static void on_mmap(const unsigned long *args)
{
	ltt_call_begin_with(&mmap_type, args + 1, 5);
}

static void on_mmap_file(const unsigned long *args)
{
	struct ltt_call *call = ltt_call_of(&mmap_type);

	if (call && !call->informed) {
		ltt_call_hold(call, 0, (struct file *)args[0]);
		call->values[LENGTH] = args[2];
		call->informed = true;
	}
}

struct ltt_hook ltt_io_hooks[] = {
	{ { "vfs_read" }, "file,*,int,*", "sys_read", SITE(fs_read), .entry = on_read },
	{ { "vfs_write" }, "file,*,int,*", "sys_write", SITE(fs_write), .entry = on_write },
	{ { "vfs_readv" }, "file,iovec,int,*", "sys_readv", SITE(fs_read), .entry = on_readv },
	{ { "vfs_writev" }, "file,iovec,int,*", "sys_writev", SITE(fs_write), .entry = on_writev },
	{ { "rw_verify_area" }, "int,file,*,int", "vfs_readv", SITES_RW, .entry = on_verify_area },
	{ { "generic_write_checks" }, "kiocb", .sites = SITE(fs_write), .entry = on_write_checks },
	LTT_SYSCALL_HOOK("sys_pread64", on_pread, SITE(fs_read)),
	LTT_SYSCALL_HOOK("sys_pwrite64", on_pwrite, SITE(fs_write)),

	{ { "do_sendfile" }, "int,int,*,int", "sys_sendfile64", SITE(fs_sendfile),
	  .entry = on_sendfile },
	LTT_SYSCALL_HOOK("sys_copy_file_range", on_copy_file_range, SITE(fs_sendfile)),
	LTT_SYSCALL_HOOK("sys_splice", on_splice, SITE(fs_splice)),
	LTT_SYSCALL_HOOK("sys_tee", on_tee, SITE(fs_splice)),

	{ { "ksys_mmap_pgoff" }, "int,int,int,int,int,int", "sys_mmap", SITE(mm_mmap),
	  .entry = on_mmap },
	{ { "vm_mmap_pgoff" }, "file,int,int", "ksys_mmap_pgoff", SITE(mm_mmap),
	  .entry = on_mmap_file },
	{ }
};
