// SPDX-License-Identifier: GPL-2.0
/* What each event does to which file, with every byte counted once. */
#include <sys/sysmacros.h>

#include "access.h"
#include "descriptors.h"

/* What one event leaves for a later one in the same call. */
struct pending {
	bool opening;
	u32 open_flags;
	bool sent, received;
};

struct access_decoder {
	struct model *model;
	void (*handle)(void *data, const struct access *access);
	void *data;
	GArray *pending;	/* by the thread's serial, plus one */
	GString *name;

	struct thread *thread;
	const struct event *event;
};

struct access_decoder *access_decoder_new(struct model *model,
					  void (*handle)(void *, const struct access *),
					  void *data)
{
	struct access_decoder *decoder = g_new0(struct access_decoder, 1);

	decoder->model = model;
	decoder->handle = handle;
	decoder->data = data;
	decoder->pending = g_array_new(false, true, sizeof(struct pending));
	decoder->name = g_string_new(NULL);
	return decoder;
}

static struct pending *pending_of(struct access_decoder *decoder)
{
	unsigned int index = thread_is_real(decoder->thread) ? decoder->thread->serial + 1 : 0;

	if (index >= decoder->pending->len)
		g_array_set_size(decoder->pending, index + 1);
	return &g_array_index(decoder->pending, struct pending, index);
}

static void emit(struct access_decoder *decoder, enum access_kind kind, const char *name, s64 ret)
{
	struct access access = { kind, decoder->thread, name, ret, 0 };

	if (kind == ACCESS_OPEN)
		access.flags = pending_of(decoder)->open_flags;
	if (*name)
		decoder->handle(decoder->data, &access);
}

static s64 result(const struct access_decoder *decoder)
{
	return event_int(decoder->event, F_ret);
}

static const char *resolve(struct access_decoder *decoder, enum field dirfd, enum field name)
{
	fd_resolve(decoder->name, decoder->thread, event_int_or(decoder->event, dirfd, FD_CWD),
		   event_string(decoder->event, name));
	return decoder->name->str;
}

static void by_name(struct access_decoder *decoder, enum access_kind kind)
{
	emit(decoder, kind, resolve(decoder, F_dirfd, F_filename), result(decoder));
}

static void opened(struct access_decoder *decoder)
{
	struct pending *pending = pending_of(decoder);
	int fd = event_int(decoder->event, F_fd);

	pending->open_flags = event_int(decoder->event, F_flags);
	/* The next event has the path with its links resolved. */
	pending->opening = fd >= 0 && fd != FD_DIRECT &&
			   decoder->model->trace->has[EV_fs_fd_install];
	if (!pending->opening)
		emit(decoder, ACCESS_OPEN, resolve(decoder, F_dirfd, F_filename), MIN(fd, 0));
}

static void installed(struct access_decoder *decoder)
{
	if (pending_of(decoder)->opening)
		emit(decoder, ACCESS_OPEN, event_string(decoder->event, F_filename), 0);
	pending_of(decoder)->opening = false;
}

/* A socket's bytes come as net_send or net_recv, and may then come again. */
static bool *counted_by_socket(struct access_decoder *decoder, enum access_kind kind)
{
	struct pending *pending = pending_of(decoder);

	return kind == ACCESS_READ ? &pending->received : &pending->sent;
}

static bool already_counted(struct access_decoder *decoder, enum access_kind kind,
			    const struct file *file)
{
	bool *counted = counted_by_socket(decoder, kind), was = *counted;

	*counted = false;
	return was && (!file || file_is_socket(file));
}

static const char *inode_name(struct access_decoder *decoder)
{
	dev_t dev = event_int(decoder->event, F_dev);

	g_string_printf(decoder->name, "<device %u:%u inode %llu>", major(dev), minor(dev),
			(u64)event_int(decoder->event, F_ino));
	return decoder->name->str;
}

static void moved_bytes(struct access_decoder *decoder, enum access_kind kind)
{
	const struct file *file = fd_file_of(decoder->model, decoder->thread,
					     event_int(decoder->event, F_fd), decoder->event);

	if (!already_counted(decoder, kind, file))
		emit(decoder, kind, file ? file_name(file) : inode_name(decoder), result(decoder));
}

static void transferred(struct access_decoder *decoder, enum access_kind kind, enum field field)
{
	int fd = event_int(decoder->event, field);
	const struct file *file = fd_file(decoder->thread, fd);

	if (already_counted(decoder, kind, file))
		return;
	if (!file)
		g_string_printf(decoder->name, "<fd %d>", fd);
	emit(decoder, kind, file ? file_name(file) : decoder->name->str, result(decoder));
}

static void on_socket(struct access_decoder *decoder, enum access_kind kind, enum field ino,
		      s64 ret)
{
	struct file *socket = file_get_socket(decoder->model->inodes,
					      event_int(decoder->event, ino));

	emit(decoder, kind, file_name(socket), ret);
	file_put(socket);
}

static void socket_bytes(struct access_decoder *decoder, enum access_kind kind)
{
	bool peek = machine_has_flag(decoder->model->machine, FLAGS_MSG,
				     event_int(decoder->event, F_flags), "MSG_PEEK");

	*counted_by_socket(decoder, kind) = true;
	on_socket(decoder, peek ? ACCESS_LOOK : kind, F_ino, result(decoder));
}

static void uring_bytes(struct access_decoder *decoder, enum access_kind kind)
{
	const char *name = event_string(decoder->event, F_filename);
	const struct process *owner =
		g_hash_table_lookup(decoder->model->by_pid,
				    GINT_TO_POINTER(event_int(decoder->event, F_pid)));

	if (g_str_has_prefix(name, "socket:[") &&
	    decoder->model->trace->has[kind == ACCESS_READ ? EV_net_recv : EV_net_send])
		return;
	if (owner && (owner != decoder->thread->process || decoder->thread->kernel))
		decoder->thread = owner->leader;
	emit(decoder, kind, *name ? name : inode_name(decoder), result(decoder));
}

static void two_names(struct access_decoder *decoder, enum access_kind old)
{
	if (old == ACCESS_REMOVE &&
	    machine_has_flag(decoder->model->machine, FLAGS_RENAME,
			     event_int(decoder->event, F_flags), "RENAME_EXCHANGE"))
		old = ACCESS_CHANGE;
	emit(decoder, old, resolve(decoder, F_old_dirfd, F_old_name), result(decoder));
	if (!result(decoder))
		emit(decoder, ACCESS_CHANGE, resolve(decoder, F_new_dirfd, F_new_name), 0);
}

static void closed(struct access_decoder *decoder)
{
	const struct file *file = fd_file(decoder->thread, event_int(decoder->event, F_fd));

	if (file)
		emit(decoder, ACCESS_LOOK, file_name(file), 0);
}

void access_decode(struct access_decoder *decoder, struct thread *thread,
		   const struct event *event)
{
	if (!thread)
		return;
	decoder->thread = thread;
	decoder->event = event;

	switch (event->type) {
	case EV_kernel_arch_syscall_entry:
		*pending_of(decoder) = (struct pending){ 0 };
		break;
	case EV_fs_open:
		opened(decoder);
		break;
	case EV_fs_fd_install:
		installed(decoder);
		break;
	case EV_fs_close:
		closed(decoder);
		break;
	case EV_fs_read:
	case EV_fs_write:
		moved_bytes(decoder, event->type == EV_fs_read ? ACCESS_READ : ACCESS_WRITE);
		break;
	case EV_net_recv:
	case EV_net_send:
		socket_bytes(decoder, event->type == EV_net_recv ? ACCESS_READ : ACCESS_WRITE);
		break;
	case EV_fs_uring_read:
	case EV_fs_uring_write:
		uring_bytes(decoder, event->type == EV_fs_uring_read ? ACCESS_READ : ACCESS_WRITE);
		break;
	case EV_fs_sendfile:
	case EV_fs_splice:
		transferred(decoder, ACCESS_READ, F_in_fd);
		transferred(decoder, ACCESS_WRITE, F_out_fd);
		break;
	case EV_net_connect:
		socket_address(decoder->name, event);
		emit(decoder, ACCESS_LOOK, decoder->name->str, result(decoder));
		break;
	case EV_net_accept:
		on_socket(decoder, ACCESS_LOOK, F_listen_ino, 0);
		break;
	case EV_mm_mmap:
		emit(decoder, ACCESS_LOAD, event_string(event, F_filename), result(decoder));
		break;
	case EV_fs_exec:
		by_name(decoder, ACCESS_LOAD);
		break;
	case EV_fs_lookup:
	case EV_fs_stat:
	case EV_fs_access:
	case EV_fs_chmod:
	case EV_fs_chown:
		by_name(decoder, ACCESS_LOOK);
		break;
	case EV_fs_mkdir:
	case EV_fs_symlink:
	case EV_fs_truncate:
		by_name(decoder, ACCESS_CHANGE);
		break;
	case EV_fs_unlink:
	case EV_fs_rmdir:
		by_name(decoder, ACCESS_REMOVE);
		break;
	case EV_fs_rename:
	case EV_fs_link:
		two_names(decoder, event->type == EV_fs_rename ? ACCESS_REMOVE : ACCESS_LOOK);
		break;
	default:
		break;
	}
}
