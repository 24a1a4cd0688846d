// SPDX-License-Identifier: GPL-2.0
/* What each event does to which file, with every byte counted once. */
#include <sys/sysmacros.h>

#include "access.h"
#include "descriptors.h"
#include "effects.h"
#include "names.h"
#include "registry.h"
#include "sockets.h"

/* What one event leaves for a later one in the same call. */
struct pending {
	bool opening;
	u32 open_flags;
	bool sent, received;
	char *looked_up;
};

/* A read or a write of io_submit that has yet to complete. */
struct request {
	u64 thread;		/* thread_ref() */
	enum access_kind kind;
	char name[];
};

struct access_decoder {
	struct model *model;
	void (*handle)(void *data, const struct access *access);
	void *data;
	GArray *pending;	/* by the thread's serial plus one */
	GString *name;
	GHashTable *requests;	/* by id */
	struct effects *effects;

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
	decoder->requests = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	decoder->effects = effects_new(model, handle, data);
	return decoder;
}

static inline struct pending *pending_of(struct access_decoder *decoder)
{
	const u32 index = thread_is_real(decoder->thread) ? decoder->thread->serial + 1 : 0;

	if (index >= decoder->pending->len)
		g_array_set_size(decoder->pending, index + 1);
	return &g_array_index(decoder->pending, struct pending, index);
}

static void emit(struct access_decoder *decoder, enum access_kind kind, const char *name, s64 ret)
{
	struct access access = { .kind = kind, .thread = decoder->thread, .name = name,
				 .ret = ret };

	if (kind == ACCESS_OPEN)
		access.flags = pending_of(decoder)->open_flags;
	if (*name)
		decoder->handle(decoder->data, &access);
}

static void emit_file(struct access_decoder *decoder, enum access_kind kind, struct file *file,
		      s64 ret)
{
	const struct event *event = decoder->event;
	struct access access = { kind, decoder->thread, file_key(file), ret, 0, file, NULL };

	if (event->type == EV_net_send || event->type == EV_net_recv)
		access.peer = socket_datagram(file, event);
	if (access.peer) {
		socket_name(decoder->name, file, access.peer);
		access.name = decoder->name->str;
	}
	decoder->handle(decoder->data, &access);
}

static s64 result(const struct access_decoder *decoder)
{
	return event_int(decoder->event, F_ret);
}

static const char *resolve(struct access_decoder *decoder, enum field name)
{
	fd_resolve_event(decoder->name, decoder->model, decoder->thread, decoder->event, name);
	return decoder->name->str;
}

static void by_name(struct access_decoder *decoder, enum access_kind kind)
{
	emit(decoder, kind, resolve(decoder, F_filename), result(decoder));
}

/* A file that was deleted while open keeps the name under which it has been counted. */
static const char *full_path(struct access_decoder *decoder)
{
	const struct event *event = decoder->event;
	const char *name = names_full(decoder->model, decoder->thread, event);
	const struct file *file = names_deleted(decoder->model, decoder->thread) ?
				  inodes_find_deleted(decoder->model->inodes, name) : NULL;

	return file ? file_key(file) : name;
}

static void looked_up(struct access_decoder *decoder)
{
	struct pending *pending = pending_of(decoder);

	by_name(decoder, ACCESS_LOOK);
	g_free(pending->looked_up);
	pending->looked_up = g_strdup(decoder->name->str);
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
		emit(decoder, ACCESS_OPEN, resolve(decoder, F_filename), MIN(fd, 0));
}

static void installed(struct access_decoder *decoder)
{
	if (pending_of(decoder)->opening)
		emit(decoder, ACCESS_OPEN, full_path(decoder), 0);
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

static struct file *file_with_inode(struct access_decoder *decoder)
{
	return fd_file_of(decoder->model, decoder->thread, event_int(decoder->event, F_fd),
			  decoder->event);
}

static void moved_bytes(struct access_decoder *decoder, enum access_kind kind)
{
	struct file *file = file_with_inode(decoder);

	if (already_counted(decoder, kind, file))
		return;
	if (file)
		emit_file(decoder, kind, file, result(decoder));
	else
		emit(decoder, kind, inode_name(decoder), result(decoder));
}

static void transferred(struct access_decoder *decoder, enum access_kind kind, enum field field)
{
	int fd = event_int(decoder->event, field);
	struct file *file = fd_file(decoder->thread, fd);

	if (already_counted(decoder, kind, file))
		return;
	if (file) {
		emit_file(decoder, kind, file, result(decoder));
		return;
	}
	g_string_printf(decoder->name, "<fd %d>", fd);
	emit(decoder, kind, decoder->name->str, result(decoder));
}

static void submitted(struct access_decoder *decoder)
{
	const struct file *file = file_with_inode(decoder);
	const char *name = file ? file_key(file) : inode_name(decoder);
	struct request *request = g_malloc(sizeof(*request) + strlen(name) + 1);

	request->thread = thread_ref(decoder->thread);
	request->kind = event_int(decoder->event, F_write) ? ACCESS_WRITE : ACCESS_READ;
	g_strlcpy(request->name, name, strlen(name) + 1);
	g_hash_table_insert(decoder->requests, GUINT_TO_POINTER(event_int(decoder->event, F_id)),
			    request);
}

static void completed(struct access_decoder *decoder)
{
	g_autofree struct request *request = NULL;

	if (!g_hash_table_steal_extended(decoder->requests,
					 GUINT_TO_POINTER(event_int(decoder->event, F_id)), NULL,
					 (void **)&request))
		return;
	decoder->thread = thread_of(decoder->model, request->thread);
	if (decoder->thread)
		emit(decoder, request->kind, request->name, result(decoder));
}

static void on_socket(struct access_decoder *decoder, enum access_kind kind, enum field ino,
		      s64 ret)
{
	struct file *socket = file_get_socket(decoder->model->inodes,
					      event_int(decoder->event, ino));

	emit_file(decoder, kind, socket, ret);
	file_put(socket);
}

static void socket_bytes(struct access_decoder *decoder, enum access_kind kind)
{
	const bool peek = event_int(decoder->event, F_flags) & FLAG_PEEK;

	*counted_by_socket(decoder, kind) = true;
	on_socket(decoder, peek ? ACCESS_LOOK : kind, F_ino, result(decoder));
}

static void uring_bytes(struct access_decoder *decoder, enum access_kind kind)
{
	const char *name = full_path(decoder);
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
	emit(decoder, old, resolve(decoder, F_old_name), result(decoder));
	if (!result(decoder))
		emit(decoder, ACCESS_CHANGE, resolve(decoder, F_new_name), 0);
}

/* The stores themselves are not traced, so a mapping that allows them counts as a change. */
static void mapped(struct access_decoder *decoder)
{
	const struct machine *machine = decoder->model->machine;
	const char *name = full_path(decoder);
	const u64 prot = event_int(decoder->event, F_prot);
	const bool shared = machine_maps_shared(machine, event_int(decoder->event, F_flags));

	emit(decoder, ACCESS_LOAD, name, result(decoder));
	if (shared && machine_has_flag(machine, FLAGS_PROT, prot, "PROT_WRITE"))
		emit(decoder, ACCESS_CHANGE, name, result(decoder));
	effects_mapped(decoder->effects, decoder->thread, decoder->event, shared ? name : "");
}

static void mapped_earlier(struct access_decoder *decoder, const struct event *event)
{
	const char *name = names_full(decoder->model, NULL, event);

	decoder->thread = thread_find(decoder->model, event_int(event, F_pid));
	if (!decoder->thread)
		return;
	emit(decoder, ACCESS_LOAD, name, 0);
	if (event_int(event, F_write))
		emit(decoder, ACCESS_CHANGE, name, 0);
	effects_mapped(decoder->effects, decoder->thread, event, name);
}

static void closed(struct access_decoder *decoder)
{
	const struct file *file = fd_file(decoder->thread, event_int(decoder->event, F_fd));

	if (file)
		emit(decoder, ACCESS_LOOK, file_key(file), 0);
}

void access_decode(struct access_decoder *decoder, struct thread *thread,
		   const struct event *event)
{
	decoder->event = event;
	if (event->type == EV_statedump_mapping)
		mapped_earlier(decoder, event);
	if (!thread)
		return;
	decoder->thread = thread;

	switch (event->type) {
	case EV_kernel_arch_syscall_entry:
		g_clear_pointer(&pending_of(decoder)->looked_up, g_free);
		*pending_of(decoder) = (struct pending){ 0 };
		break;
	case EV_kernel_arch_syscall_exit:
		effects_returned(decoder->effects, thread, result(decoder),
				 pending_of(decoder)->looked_up);
		break;
	case EV_sched_process_fork:
	case EV_sched_process_exec:
		effects_process(decoder->effects, thread, event);
		break;
	case EV_fs_aio_submit:
		submitted(decoder);
		break;
	case EV_fs_aio_complete:
		completed(decoder);
		break;
	case EV_GAP_END:
		/* The ids of requests that ended unseen will come again. */
		g_hash_table_remove_all(decoder->requests);
		break;
	case EV_net_bind:
		/* That of a unix socket makes a file. */
		if (!result(decoder) && names_resolved(decoder->model, thread, event, F_filename))
			by_name(decoder, ACCESS_CHANGE);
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
		mapped(decoder);
		break;
	case EV_fs_exec:
		by_name(decoder,
			decoder->model->trace->has[EV_fs_exec_file] ? ACCESS_LOOK : ACCESS_LOAD);
		break;
	case EV_fs_exec_file:
		emit(decoder, ACCESS_LOAD, full_path(decoder), 0);
		break;
	case EV_fs_lookup:
		looked_up(decoder);
		break;
	case EV_fs_stat:
	case EV_fs_access:
		by_name(decoder, ACCESS_LOOK);
		break;
	case EV_fs_chmod:
	case EV_fs_chown:
		emit(decoder, ACCESS_ATTRIBUTES, full_path(decoder), result(decoder));
		break;
	case EV_fs_truncate:
		emit(decoder, ACCESS_CHANGE, full_path(decoder), result(decoder));
		break;
	case EV_fs_mkdir:
	case EV_fs_symlink:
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
