// SPDX-License-Identifier: GPL-2.0
/*
 * Which file each descriptor stands for.
 *
 * A working directory is kept as a table with the one descriptor FD_CWD, since
 * it is shared, copied and lost from sight in just the same ways.
 */
#include "descriptors.h"
#include "internal.h"

#define CLOSE_RANGE_ONLY_MARKS	0x4
#define RENAME_EXCHANGES	0x2

struct binding {
	struct file *file;
	u64 at;			/* model->sequence when it was made */
	u64 generation;
};

struct fd_table {
	GHashTable *bindings;
	unsigned int users;
	u64 generation;		/* rises when the table may have changed unseen */
	u64 dump;		/* the last dump in which it was met, by its time */
	bool followed;		/* the trace has the events that change it */
};

static void binding_free(void *data)
{
	struct binding *binding = data;

	file_put(binding->file);
	g_free(binding);
}

static struct fd_table *table_new(bool followed)
{
	struct fd_table *table = g_new0(struct fd_table, 1);

	table->bindings = g_hash_table_new_full(NULL, NULL, NULL, binding_free);
	table->users = 1;
	table->followed = followed;
	return table;
}

static struct fd_table *table_share(struct fd_table *table)
{
	table->users++;
	return table;
}

static struct fd_table *table_copy(const struct fd_table *table)
{
	struct fd_table *copy = table_new(table->followed);
	struct binding *binding;
	GHashTableIter iter;
	void *fd;

	copy->generation = table->generation;
	g_hash_table_iter_init(&iter, table->bindings);
	while (g_hash_table_iter_next(&iter, &fd, (void **)&binding)) {
		file_ref(binding->file);
		g_hash_table_insert(copy->bindings, fd, g_memdup2(binding, sizeof(*binding)));
	}
	return copy;
}

static void table_replace(struct fd_table **slot, struct fd_table *table)
{
	if (*slot && !--(*slot)->users) {
		g_hash_table_unref((*slot)->bindings);
		g_free(*slot);
	}
	*slot = table;
}

static struct fd_table *table_of(const struct thread *thread, int fd)
{
	return fd == FD_CWD ? thread->workdir : thread->files;
}

static struct binding *binding_of(const struct thread *thread, int fd)
{
	struct fd_table *table = table_of(thread, fd);

	return table ? g_hash_table_lookup(table->bindings, GINT_TO_POINTER(fd)) : NULL;
}

void fd_bind(struct model *model, struct thread *thread, int fd, struct file *file)
{
	struct fd_table *table = table_of(thread, fd);
	struct binding *binding;

	if (!table) {
		file_put(file);
		return;
	}
	binding = g_new(struct binding, 1);
	*binding = (struct binding){ file, model->sequence, table->generation };
	g_hash_table_insert(table->bindings, GINT_TO_POINTER(fd), binding);
}

u64 fd_bound_at(const struct thread *thread, int fd)
{
	const struct binding *binding = binding_of(thread, fd);

	return binding ? binding->at : 0;
}

struct file *fd_file(const struct thread *thread, int fd)
{
	const struct binding *binding = binding_of(thread, fd);
	const struct fd_table *table = table_of(thread, fd);

	if (!binding || !table->followed || binding->generation != table->generation)
		return NULL;
	/* A path that was too long to record. */
	return *binding->file->path ? binding->file : NULL;
}

struct file *fd_file_of(struct model *model, struct thread *thread, int fd,
			const struct event *event)
{
	struct binding *binding = binding_of(thread, fd);
	u32 dev = event_int(event, F_dev);
	u64 ino = event_int(event, F_ino);
	struct file *file;

	if (binding && !binding->file->ino && fd_file(thread, fd))
		return binding->file;
	if (binding && file_has_inode(binding->file, dev, ino)) {
		if (!file_is_distinct(binding->file))
			return fd_file(thread, fd);
		binding->generation = table_of(thread, fd)->generation;
		file = binding->file;
	} else {
		file = inodes_find(model->inodes, dev, ino);
	}
	return file && *file->path ? file : NULL;
}

static bool is_socket(const struct binding *binding, u64 ino)
{
	return binding && file_is_socket(binding->file) && binding->file->ino == ino;
}

int fd_of_socket(const struct thread *thread, u64 ino, int guess)
{
	struct binding *binding;
	GHashTableIter iter;
	void *fd;

	if (!thread->files)
		return -1;
	if (is_socket(binding_of(thread, guess), ino))
		return guess;
	g_hash_table_iter_init(&iter, thread->files->bindings);
	while (g_hash_table_iter_next(&iter, &fd, (void **)&binding))
		if (is_socket(binding, ino))
			return GPOINTER_TO_INT(fd);
	return -1;
}

void fd_resolve(GString *out, const struct thread *thread, int dirfd, const char *name)
{
	const struct file *base = fd_file(thread, dirfd);
	char unknown[32];

	if (!*name) {
		g_string_assign(out, base && dirfd != FD_CWD ? file_name(base) : "");
		return;
	}
	path_join(out, base ? base->path : NULL, name);
	if (out->str[0] != '/' && dirfd != FD_CWD) {
		snprintf(unknown, sizeof(unknown), "<fd %d>/", dirfd);
		g_string_prepend(out, unknown);
	}
}

void socket_address(GString *out, const struct event *event)
{
	const char *address = event_string(event, F_address);
	int port = event_int(event, F_port);

	if (g_str_has_prefix(event_label(event, F_family) ?: "", "AF_INET"))
		g_string_printf(out, strchr(address, ':') ? "[%s]:%d" : "%s:%d", address, port);
	else
		g_string_assign(out, address);
}

static void tables_new(struct model *model, struct thread *thread)
{
	const bool *has = model->trace->has;

	table_replace(&thread->files, table_new(has[EV_fs_close] &&
						(has[EV_fs_fd_install] || has[EV_fs_open])));
	table_replace(&thread->workdir, table_new(has[EV_fs_chdir]));
}

/* Until a dump says otherwise, the threads of a process share both tables. */
void descriptors_join(struct model *model, struct thread *thread)
{
	const struct thread *first = thread->process->threads->pdata[0];

	if (!model->track_files)
		return;
	if (first == thread || !first->files) {
		tables_new(model, thread);
		return;
	}
	table_replace(&thread->files, table_share(first->files));
	table_replace(&thread->workdir, table_share(first->workdir));
}

void descriptors_inherit(struct model *model, struct thread *child, struct thread *parent,
			 u64 clone_flags)
{
	if (!parent || !parent->files) {
		descriptors_join(model, child);
		return;
	}
	child->files = clone_flags & CLONE_SHARES_FILES ?
		       table_share(parent->files) : table_copy(parent->files);
	child->workdir = clone_flags & CLONE_SHARES_FS ?
			 table_share(parent->workdir) : table_copy(parent->workdir);
	if (model->uncovered)
		descriptors_doubt(child);
}

void descriptors_release(struct model *model, struct thread *thread)
{
	table_replace(&thread->files, NULL);
	table_replace(&thread->workdir, NULL);
	g_clear_pointer(&thread->accepted, file_put);
}

void descriptors_doubt(struct thread *thread)
{
	if (!thread->files)
		return;
	thread->files->generation++;
	thread->workdir->generation++;
}

struct file *file_of_event(struct model *model, const struct event *event)
{
	const char *path = event_string(event, F_filename);

	if (event_has(event, F_ino))
		return file_get(model->inodes, path, event_int(event, F_mode),
				event_int(event, F_dev), event_int(event, F_ino));
	/* A working directory, or a descriptor in LTTng's dump, which has only a name. */
	if (g_str_has_prefix(path, "socket:["))
		return file_get_socket(model->inodes, strtoull(path + strlen("socket:["), NULL, 10));
	return file_get_directory(model->inodes, path);
}

/* Second best to fs_fd_install, which has the path with its links resolved. */
static void opened(struct model *model, struct thread *thread, const struct event *event)
{
	int fd = event_int(event, F_fd);
	GString *path;

	if (fd < 0 || fd == FD_DIRECT || model->trace->has[EV_fs_fd_install])
		return;
	path = g_string_new(NULL);
	fd_resolve(path, thread, event_int(event, F_dirfd), event_string(event, F_filename));
	fd_bind(model, thread, fd, file_get(model->inodes, path->str, 0, event_int(event, F_dev),
					    event_int(event, F_ino)));
	g_string_free(path, true);
}

static void closed_range(struct thread *thread, const struct event *event)
{
	u32 first = event_int(event, F_first), last = event_int(event, F_last);
	GHashTableIter iter;
	void *fd;

	/* Only when it unshares does it drop descriptors with no fs_close. */
	if ((event_int(event, F_flags) & CLOSE_RANGE_ONLY_MARKS) || thread->files->users > 1)
		return;
	g_hash_table_iter_init(&iter, thread->files->bindings);
	while (g_hash_table_iter_next(&iter, &fd, NULL))
		if (GPOINTER_TO_UINT(fd) >= first && GPOINTER_TO_UINT(fd) <= last)
			g_hash_table_iter_remove(&iter);
}

static void moved(struct model *model, struct thread *thread, const struct event *event)
{
	GString *from = g_string_new(NULL), *to = g_string_new(NULL);

	fd_resolve(from, thread, event_int(event, F_old_dirfd), event_string(event, F_old_name));
	fd_resolve(to, thread, event_int(event, F_new_dirfd), event_string(event, F_new_name));
	if (from->str[0] == '/' && to->str[0] == '/')
		inodes_rename(model->inodes, from->str, to->str,
			      event_int(event, F_flags) & RENAME_EXCHANGES);
	g_string_free(from, true);
	g_string_free(to, true);
}

static void addressed(struct model *model, struct thread *thread, const struct event *event)
{
	struct file *socket = inodes_find_socket(model->inodes, event_int(event, F_ino));
	GString *address = g_string_new(NULL);
	const struct file *listener;

	socket_address(address, event);
	if (event->type == EV_net_accept && event_int(event, F_fd) >= 0) {
		listener = inodes_find_socket(model->inodes, event_int(event, F_listen_ino));
		socket = file_get_socket(model->inodes, event_int(event, F_ino));
		socket_set_addresses(socket, listener ? listener->local : NULL, address->str);
		/* Only now: this may be the last reference to the listener. */
		file_put(thread->accepted);
		thread->accepted = socket;
	} else if (socket && event->type == EV_net_connect) {
		/* Whatever the result: a connect that does not block gives an error. */
		socket_set_addresses(socket, NULL, address->str);
	} else if (socket && event->type == EV_net_bind && !event_int(event, F_ret)) {
		socket_set_addresses(socket, address->str, NULL);
	}
	g_string_free(address, true);
}

void descriptors_event(struct model *model, struct thread *thread, const struct event *event)
{
	if (!thread->files)
		return;

	switch (event->type) {
	case EV_fs_open:
		opened(model, thread, event);
		break;
	case EV_fs_fd_install:
		fd_bind(model, thread, event_int(event, F_fd), file_of_event(model, event));
		g_clear_pointer(&thread->accepted, file_put);
		break;
	case EV_fs_close:
		if (!event_int(event, F_ret))
			g_hash_table_remove(thread->files->bindings,
					    GINT_TO_POINTER(event_int(event, F_fd)));
		break;
	case EV_fs_close_range:
		closed_range(thread, event);
		break;
	case EV_fs_unshare:
		if (event_int(event, F_files))
			table_replace(&thread->files, table_copy(thread->files));
		if (event_int(event, F_cwd))
			table_replace(&thread->workdir, table_copy(thread->workdir));
		break;
	case EV_fs_chdir:
		if (!event_int(event, F_ret))
			fd_bind(model, thread, FD_CWD, file_of_event(model, event));
		break;
	case EV_fs_rename:
		if (!event_int(event, F_ret))
			moved(model, thread, event);
		break;
	case EV_net_bind:
	case EV_net_connect:
	case EV_net_accept:
		addressed(model, thread, event);
		break;
	default:
		break;
	}
}

/* The dump names, as @first_tid, the first thread that it met with this table. */
static void correct_sharing(struct model *model, struct thread *thread, int fd, int first_tid)
{
	struct fd_table **slot = fd == FD_CWD ? &thread->workdir : &thread->files;
	const struct thread *first = thread_find(model, first_tid);

	if (!first || !first->files)
		return;
	if (first == thread && (*slot)->dump == model->dump_began) {
		table_replace(slot, table_new((*slot)->followed));
		thread->process->odd_sharing = true;
	} else if (table_of(first, fd) != *slot) {
		table_replace(slot, table_share(table_of(first, fd)));
		thread->process->odd_sharing = true;
		first->process->odd_sharing = true;
	}
	(*slot)->dump = model->dump_began;
}

/* From 2.12, LTTng gives a table's address, and its descriptors after its thread. */
struct thread *descriptors_owner(const struct model *model, const struct event *event)
{
	if (!event_has(event, F_file_table_address))
		return thread_find(model, event_int_or(event, F_tid, event_int(event, F_pid)));
	if ((u64)event_int(event, F_file_table_address) != model->dumped_table.address)
		return NULL;
	return thread_find(model, model->dumped_table.tid);
}

static int first_with_table(struct model *model, const struct event *event)
{
	u64 address = event_int(event, F_file_table_address);

	if (!address)
		return event_int(event, F_files_tid);
	if (address != model->dumped_table.address)
		model->dumped_table.tid = event_int(event, F_tid);
	model->dumped_table.address = address;
	return model->dumped_table.tid;
}

void descriptors_dumped(struct model *model, struct thread *thread, const struct event *event)
{
	if (!thread || !thread->files)
		return;
	if (event->type != EV_statedump_thread) {
		fd_bind(model, thread, event_int_or(event, F_fd, FD_CWD),
			file_of_event(model, event));
		return;
	}
	correct_sharing(model, thread, 0, first_with_table(model, event));
	correct_sharing(model, thread, FD_CWD, event_int(event, F_fs_tid));
}
