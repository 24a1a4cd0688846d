// SPDX-License-Identifier: GPL-2.0
/* /dev/ltt. The uapi header describes each request. */
#include <linux/capability.h>
#include <linux/file.h>
#include <linux/ltt.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include <asm/shmparam.h>

#include "boot.h"
#include "buffer/read.h"
#include "compat.h"
#include "control.h"
#include "session.h"

/* Every request's structure is copied in and out by control_ioctl(). */
union request {
	struct ltt_info info;
	struct ltt_event_info event;
	struct ltt_syscall_info syscall;
	struct ltt_mark mark;
	struct ltt_config config;
	struct ltt_rule rule;
	struct ltt_event_set events;
	struct ltt_read read;
	struct ltt_packet packet;
	struct ltt_save save;
	struct ltt_buffer buffer;
	struct ltt_stats stats;
	struct ltt_trigger trigger;
};

/* Held to give a file its session. */
static DEFINE_MUTEX(bind_lock);

static struct ltt_session *session_of(struct file *file)
{
	/* Pairs with smp_store_release() in bind_session(). */
	return smp_load_acquire(&file->private_data);
}

static long get_info(struct ltt_info *info)
{
	info->version = LTT_API_VERSION;
	info->nr_cpus = nr_cpu_ids;
	info->nr_events = ltt_catalog.count;
	info->nr_syscalls = ltt_syscall_count();
	info->flags = ltt_boot_waiting() ? LTT_INFO_BOOT_SESSION : 0;
	info->flags |= LTT_STOCK ? LTT_INFO_STOCK : 0;
	ltt_sessions_describe(info);
	return 0;
}

static long get_event(struct ltt_event_info *info)
{
	u32 index = info->index;

	if (index >= ltt_catalog.count)
		return -ENOENT;
	memset_after(info, 0, index);
	ltt_event_describe(ltt_catalog.events[array_index_nospec(index, LTT_EVENTS_MAX)], info);
	return 0;
}

static long get_syscall(struct ltt_syscall_info *info)
{
	unsigned int abi;
	const struct ltt_label *call = ltt_syscall_at(info->index, &abi);

	if (!call)
		return -ENOENT;
	info->id = call->value;
	strscpy_pad(info->abi, ltt_abis[abi].name, sizeof(info->abi));
	strscpy_pad(info->name, call->name, sizeof(info->name));
	return 0;
}

static long mark(const struct ltt_mark *request)
{
	char *text;

	static_assert(LTT_MARK_SIZE <= PATH_MAX);

	if (request->reserved)
		return -EINVAL;
	text = strndup_user(u64_to_user_ptr(request->text), LTT_MARK_SIZE);
	if (IS_ERR(text))
		return PTR_ERR(text);
	trace_ltt_mark(text);
	kfree(text);
	return trace_ltt_mark_enabled();
}

static long bind_session(struct file *file, struct ltt_config *config, bool adopt)
{
	struct ltt_session *session;

	guard(mutex)(&bind_lock);
	if (file->private_data)
		return -EBUSY;
	session = adopt ? ltt_boot_adopt(current->tgid) : ltt_session_create(config, current->tgid);
	if (IS_ERR(session))
		return PTR_ERR(session);
	*config = session->config;

	/* Pairs with smp_load_acquire() in session_of(). */
	smp_store_release(&file->private_data, session);
	return 0;
}

static long set_events(struct ltt_session *session, const struct ltt_event_set *set)
{
	DECLARE_BITMAP(events, LTT_EVENTS_MAX);

	bitmap_from_arr64(events, set->bits, LTT_EVENTS_MAX);
	return ltt_session_set_events(session, events);
}

static long flush(struct ltt_session *session, unsigned long flags)
{
	if (flags & ~(unsigned long)LTT_FLUSH_EMPTY || session->channel.flight)
		return -EINVAL;
	ltt_channel_flush(&session->channel, flags & LTT_FLUSH_EMPTY);
	return 0;
}

static long get_metadata(struct ltt_session *session, const struct ltt_buffer *buffer)
{
	if (!session->metadata)
		return -ENODATA;
	if (!buffer->size)
		return session->metadata_size;
	if (buffer->size < session->metadata_size)
		return -ENOSPC;
	if (copy_to_user(u64_to_user_ptr(buffer->data), session->metadata,
			 session->metadata_size))
		return -EFAULT;
	return session->metadata_size;
}

static long get_stats(struct ltt_session *session, struct ltt_stats *stats)
{
	if (stats->reserved)
		return -EINVAL;
	memset_after(stats, 0, cpu);
	return ltt_channel_stats(&session->channel, stats);
}

static struct file *output_get(unsigned long fd)
{
	struct file *file = fd <= INT_MAX ? fget(fd) : NULL;
	int err = 0;

	if (!file)
		return ERR_PTR(-EBADF);
	/* kernel_write() warns about anything less. */
	if (!(file->f_mode & FMODE_WRITE))
		err = -EBADF;
	else if (!file->f_op->write_iter || file->f_op->write)
		err = -EINVAL;
	if (err)
		fput(file);
	return err ? ERR_PTR(err) : file;
}

static long dump(struct ltt_session *session, unsigned long fd)
{
	struct file *file = output_get(fd);
	long ret;

	if (IS_ERR(file))
		return PTR_ERR(file);
	ret = security_locked_down(LOCKDOWN_TRACEFS) ?: ltt_session_dump(session, file);
	fput(file);
	return ret;
}

static long save(struct ltt_session *session, const struct ltt_save *request)
{
	struct file *file = output_get(request->fd);
	long ret;

	if (IS_ERR(file))
		return PTR_ERR(file);
	/* A pipe or a socket could wait for ever with the stream locked. */
	if (S_ISREG(file_inode(file)->i_mode))
		ret = ltt_channel_save(&session->channel, request, file);
	else
		ret = -ESPIPE;
	fput(file);
	return ret;
}

static long session_request(struct ltt_session *session, unsigned int command,
			    union request *request, unsigned long arg)
{
	guard(mutex)(&session->lock);

	switch (command) {
	case LTT_IOC_ADD_RULE:
		return ltt_session_add_rule(session, &request->rule);
	case LTT_IOC_SET_EVENTS:
		return security_locked_down(LOCKDOWN_TRACEFS) ?:
		       set_events(session, &request->events);
	case LTT_IOC_GET_EVENTS:
		bitmap_to_arr64(request->events.bits, session->enabled, LTT_EVENTS_MAX);
		return 0;
	case LTT_IOC_START:
		if (arg)
			return -EINVAL;
		return security_locked_down(LOCKDOWN_TRACEFS) ?: ltt_session_start(session);
	case LTT_IOC_STOP:
		return arg ? -EINVAL : ltt_session_stop(session);
	case LTT_IOC_FLUSH:
		return flush(session, arg);
	case LTT_IOC_READ:
		return ltt_channel_read(&session->channel, &request->read);
	case LTT_IOC_METADATA:
		return get_metadata(session, &request->buffer);
	case LTT_IOC_STATS:
		return get_stats(session, &request->stats);
	case LTT_IOC_TRIGGER:
		return ltt_triggers_fetch(&session->triggers, &request->trigger);
	default:
		return -ENOTTY;
	}
}

/* Requests that move data do without the session's lock, so that they can run side by side. */
static long transfer(struct ltt_session *session, unsigned int command, union request *request,
		     unsigned long arg)
{
	switch (command) {
	case LTT_IOC_DUMP:
		return dump(session, arg);
	case LTT_IOC_PEEK:
		return ltt_channel_peek(&session->channel, &request->packet);
	case LTT_IOC_SAVE:
		return save(session, &request->save);
	default:
		if (command == LTT_IOC_READ && !session->channel.flight)
			return ltt_channel_read(&session->channel, &request->read);
		return session_request(session, command, request, arg);
	}
}

static long dispatch(struct file *file, unsigned int command, union request *request,
		     unsigned long arg)
{
	struct ltt_session *session = session_of(file);

	switch (command) {
	case LTT_IOC_INFO:
		return get_info(&request->info);
	case LTT_IOC_EVENT_INFO:
		return get_event(&request->event);
	case LTT_IOC_SYSCALL_INFO:
		return get_syscall(&request->syscall);
	case LTT_IOC_MARK:
		return mark(&request->mark);
	case LTT_IOC_CREATE:
	case LTT_IOC_ADOPT:
		return bind_session(file, &request->config, command == LTT_IOC_ADOPT);
	default:
		return session ? transfer(session, command, request, arg) : -ENXIO;
	}
}

static bool command_known(unsigned int command)
{
	static const unsigned int commands[] = {
		LTT_IOC_READ, LTT_IOC_FLUSH, LTT_IOC_INFO, LTT_IOC_EVENT_INFO,
		LTT_IOC_SYSCALL_INFO, LTT_IOC_MARK, LTT_IOC_CREATE, LTT_IOC_ADOPT,
		LTT_IOC_ADD_RULE, LTT_IOC_SET_EVENTS, LTT_IOC_GET_EVENTS, LTT_IOC_START,
		LTT_IOC_STOP, LTT_IOC_METADATA, LTT_IOC_DUMP, LTT_IOC_STATS, LTT_IOC_TRIGGER,
		LTT_IOC_PEEK, LTT_IOC_SAVE,
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (command == commands[i])
			return true;
	return false;
}

static long control_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	size_t size = min_t(size_t, _IOC_SIZE(command), sizeof(union request));
	void __user *user = (void __user *)arg;
	union request request;
	long ret;

	if (!command_known(command))
		return -ENOTTY;

	memset(&request, 0, size);
	if (_IOC_DIR(command) & _IOC_WRITE && copy_from_user(&request, user, size))
		return -EFAULT;
	ret = dispatch(file, command, &request, arg);
	if (ret >= 0 && _IOC_DIR(command) & _IOC_READ && copy_to_user(user, &request, size))
		return -EFAULT;
	return ret;
}

static __poll_t control_poll(struct file *file, poll_table *table)
{
	struct ltt_session *session = session_of(file);
	__poll_t mask = 0;

	if (!session)
		return EPOLLERR;
	poll_wait(file, &session->channel.wakeup.wait, table);
	/* Be on the queue before looking. Pairs with ltt_wake(). */
	smp_mb();
	if (ltt_channel_readable(&session->channel))
		mask |= EPOLLIN | EPOLLRDNORM;
	if (ltt_triggers_fired(&session->triggers))
		mask |= EPOLLPRI;
	return mask;
}

/*
 * The mapping holds the file open, and so the buffer outlasts it. This must not take
 * a lock of the session, whose holder may be waiting for mmap_lock in a page fault.
 */
static int control_mmap(struct file *file, struct vm_area_struct *vma)
{
	const unsigned long size = vma->vm_end - vma->vm_start;
	struct ltt_session *session = session_of(file);
	unsigned long offset;
	const u8 *buffer;
	int err = 0;

	/* Where caches are indexed by virtual address, a second mapping may show stale bytes. */
	if (SHMLBA > PAGE_SIZE)
		return -ENODEV;
	if (!session || session->channel.flight || vma->vm_pgoff >= nr_cpu_ids)
		return -EINVAL;
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EACCES;
	buffer = ltt_channel_buffer(&session->channel, vma->vm_pgoff);
	if (!buffer ||
	    size > PAGE_ALIGN((u64)session->config.subbuf_size * session->config.nr_subbufs))
		return -EINVAL;

	vm_flags_mod(vma, VM_DONTCOPY, VM_MAYWRITE | VM_MAYEXEC);
	for (offset = 0; offset < size && !err; offset += PAGE_SIZE) {
		err = remap_pfn_range(vma, vma->vm_start + offset, vmalloc_to_pfn(buffer + offset),
				      PAGE_SIZE, vma->vm_page_prot);
		cond_resched();
	}
	return err;
}

static int control_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	if (!perfmon_capable())
		return -EACCES;
	return security_locked_down(LOCKDOWN_TRACEFS) ?: nonseekable_open(inode, file);
}

static int control_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		ltt_session_destroy(file->private_data);
	return 0;
}

static const struct file_operations control_operations = {
	.owner = THIS_MODULE,
	.open = control_open,
	.release = control_release,
	.poll = control_poll,
	.mmap = control_mmap,
	.unlocked_ioctl = control_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice control_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "ltt",
	.fops = &control_operations,
	.mode = 0600,
};

int __init ltt_control_init(void)
{
	return misc_register(&control_device);
}

void ltt_control_exit(void)
{
	misc_deregister(&control_device);
}
