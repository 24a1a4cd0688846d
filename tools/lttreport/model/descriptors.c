// SPDX-License-Identifier: GPL-2.0
/*
 * Which file each descriptor stands for.
 *
 * The working and root directories are kept as a table with FD_CWD and FD_ROOT,
 * since they are shared, copied and lost from sight in just the same ways.
 */
#include <sys/stat.h>

#include "descriptors.h"
#include "names.h"
#include "path.h"
#include "registry.h"
#include "renames.h"

#define CLOSE_RANGE_ONLY_MARKS	0x4
#define NR_RECENT		16

struct binding {
	const struct model *model;
	struct fd_table *table;
	int fd;
	struct file *file;
	s64 flags;
	u64 at;			/* model->sequence when it was made */
	u64 generation;
};

struct fd_table {
	GHashTable *bindings;
	struct binding *recent[NR_RECENT];	/* a cache of those, by their numbers */
	unsigned int users;
	unsigned int running;	/* of those; only within descriptors_doubt_unseen() */
	u64 doubts;		/* see generation_of() */
	u64 dump;		/* the last dump in which it was met, by its time */
	bool followed;		/* the trace has the events that change it */
};

/* It rises whenever the table may have changed unseen. */
static u64 generation_of(const struct model *model, const struct fd_table *table)
{
	return model->doubts + table->doubts;
}

static void binding_free(void *data)
{
	struct binding *binding = data;

	binding->table->recent[(unsigned int)binding->fd % NR_RECENT] = NULL;
	if (!--binding->file->descriptors)
		binding->file->closed_at = binding->model->now;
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

/* Whether the trace has @type, or else every syscall that could have caused it. */
static bool can_notice(const struct model *model, enum event_type type)
{
	return model->trace->has[type] || (model->sees_calls && !model->trace->filter_syscalls);
}

static struct fd_table *table_share(const struct model *model, struct fd_table *table)
{
	table->users++;
	table->followed &= can_notice(model, EV_fs_unshare);
	return table;
}

static struct fd_table *table_copy(const struct fd_table *table)
{
	struct fd_table *copy = table_new(table->followed);
	struct binding *binding;
	GHashTableIter iter;
	void *fd;

	copy->doubts = table->doubts;
	g_hash_table_iter_init(&iter, table->bindings);
	while (g_hash_table_iter_next(&iter, &fd, (void **)&binding)) {
		binding = g_memdup2(binding, sizeof(*binding));
		binding->table = copy;
		file_ref(binding->file)->descriptors++;
		g_hash_table_insert(copy->bindings, fd, binding);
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
	return fd == FD_CWD || fd == FD_ROOT ? thread->workdir : thread->files;
}

static struct binding *binding_of(const struct thread *thread, int fd)
{
	struct fd_table *table = table_of(thread, fd);
	struct binding **recent;

	if (!table)
		return NULL;
	recent = &table->recent[(unsigned int)fd % NR_RECENT];
	if (!*recent || (*recent)->fd != fd)
		*recent = g_hash_table_lookup(table->bindings, GINT_TO_POINTER(fd));
	return *recent;
}

void fd_bind(struct model *model, struct thread *thread, int fd, struct file *file, s64 flags)
{
	struct fd_table *table = table_of(thread, fd);
	struct binding *binding;

	if (!table) {
		file_put(file);
		return;
	}
	binding = g_new(struct binding, 1);
	*binding = (struct binding){
		model, table, fd, file, flags, model->sequence, generation_of(model, table)
	};
	file->last_fd = fd;
	file->descriptors++;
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

	if (!binding || !table->followed ||
	    binding->generation != generation_of(binding->model, table))
		return NULL;
	/* A path that was too long to record. */
	return *binding->file->path ? binding->file : NULL;
}

bool descriptors_are_shared(const struct thread *thread)
{
	return !thread->files || thread->files->users > 1;
}

s64 fd_flags(const struct thread *thread, int fd)
{
	return fd_file(thread, fd) ? binding_of(thread, fd)->flags : -1;
}

static int by_number(const void *a, const void *b)
{
	return compare(*(const int *)a, *(const int *)b);
}

GArray *fd_list(const struct thread *thread)
{
	GArray *fds = g_array_new(false, false, sizeof(int));
	GHashTableIter iter;
	void *key;

	if (!thread->files)
		return fds;
	g_hash_table_iter_init(&iter, thread->files->bindings);
	while (g_hash_table_iter_next(&iter, &key, NULL)) {
		int fd = GPOINTER_TO_INT(key);

		g_array_append_val(fds, fd);
	}
	g_array_sort(fds, by_number);
	return fds;
}

/*
 * Once a file is closed and deleted, its inode number may go to a new file. That
 * shows if opens are recorded, or if closes are and @file is still @bound.
 */
static bool inode_names_file(const struct model *model, const struct file *file, bool bound)
{
	const bool *has = model->trace->has;

	return has[EV_fs_fd_install] || has[EV_fs_open] || (bound && has[EV_fs_close]) ||
	       !(S_ISREG(file->mode) || S_ISDIR(file->mode));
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
		binding->generation = generation_of(model, table_of(thread, fd));
		file = binding->file;
	} else {
		file = inodes_find(model->inodes, dev, ino);
	}
	if (!file || !*file->path)
		return NULL;
	return inode_names_file(model, file, binding && binding->file == file) ? file : NULL;
}

static bool is_socket(const struct binding *binding, u64 ino)
{
	return binding && file_is_socket(binding->file) && binding->file->ino == ino;
}

int fd_of_socket(struct model *model, const struct thread *thread, u64 ino, int guess)
{
	const struct file *file = inodes_find_socket(model->inodes, ino);
	struct binding *binding;
	GHashTableIter iter;
	void *fd;

	if (!thread->files || !file || !file->descriptors)
		return -1;
	if (is_socket(binding_of(thread, guess), ino))
		return guess;
	if (is_socket(binding_of(thread, file->last_fd), ino))
		return file->last_fd;
	g_hash_table_iter_init(&iter, thread->files->bindings);
	while (g_hash_table_iter_next(&iter, &fd, (void **)&binding))
		if (is_socket(binding, ino))
			return GPOINTER_TO_INT(fd);
	return -1;
}

void fd_resolve(GString *out, const struct thread *thread, int dirfd, const char *name)
{
	const struct binding *root = binding_of(thread, FD_ROOT);
	const struct file *base = fd_file(thread, dirfd);
	g_autofree char *mark = NULL;

	if (!*name) {
		text_set(out, base && dirfd != FD_CWD ? file_name(base) : "");
		return;
	}
	/* A name from fs_open has no mode. It may hold links, and does not follow a rename. */
	if (base && (!base->mode || !path_start(base->path)))
		base = NULL;
	/* Under another root, a link, a mount or ".." may lead anywhere. */
	path_join(out, base && !root && !thread->root_unknown ? file_name(base) : NULL, name);
	if (*name == '/' && (root || thread->root_unknown))
		mark = g_strdup_printf("<root %s>",
				       root && *root->file->path ? root->file->path : "?");
	else if (*name != '/' && base && (root || thread->root_unknown))
		mark = g_strdup_printf("<from %s>/", file_name(base));
	else if (*name != '/' && !base && dirfd != FD_CWD)
		mark = g_strdup_printf("<fd %d>/", dirfd);
	if (mark)
		g_string_prepend(out, mark);
}

void fd_resolve_event(GString *out, const struct model *model, const struct thread *thread,
		      const struct event *event, enum field field)
{
	const char *resolved = names_resolved(model, thread, event, field);
	const enum field dirfd = field == F_old_name ? F_old_dirfd :
				 field == F_new_name ? F_new_dirfd : F_dirfd;

	if (resolved)
		g_string_assign(out, resolved);
	else
		fd_resolve(out, thread, event_int_or(event, dirfd, FD_CWD),
			   event_string(event, field));
}

static void tables_new(struct model *model, struct thread *thread)
{
	const bool *has = model->trace->has;

	table_replace(&thread->files, table_new(has[EV_fs_close] &&
						(has[EV_fs_fd_install] || has[EV_fs_open])));
	table_replace(&thread->workdir,
		      table_new(has[EV_fs_chdir] && can_notice(model, EV_fs_rename)));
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
	table_replace(&thread->files, table_share(model, first->files));
	table_replace(&thread->workdir, table_share(model, first->workdir));
}

void descriptors_inherit(struct model *model, struct thread *child, struct thread *parent,
			 u64 clone_flags)
{
	if (!parent || !parent->files) {
		descriptors_join(model, child);
		return;
	}
	child->root_unknown = parent->root_unknown;
	child->files = clone_flags & CLONE_SHARES_FILES ?
		       table_share(model, parent->files) : table_copy(parent->files);
	child->workdir = clone_flags & CLONE_SHARES_FS ?
			 table_share(model, parent->workdir) : table_copy(parent->workdir);
	if (model->uncovered)
		descriptors_doubt(child);
}

void descriptors_release(struct model *model, struct thread *thread)
{
	table_replace(&thread->files, NULL);
	table_replace(&thread->workdir, NULL);
	g_clear_pointer(&thread->accepted, file_put);
	names_forget(model, thread);
}

void descriptors_doubt(struct thread *thread)
{
	if (!thread->files)
		return;
	thread->files->doubts++;
	thread->workdir->doubts++;
}

/* Each user that is running calls this once. The last takes the new doubt off the table again. */
static void count_running(struct fd_table *table)
{
	if (++table->running == table->users)
		table->doubts--;
}

void descriptors_doubt_unseen(struct model *model)
{
	if (!model->track_files)
		return;
	model->doubts++;
	for (int pass = 0; pass < 2; pass++) {
		for (unsigned int i = 0; i < model->cpus->len; i++) {
			const struct cpu *cpu = model->cpus->pdata[i];

			if (!cpu || !cpu->current->files)
				continue;
			if (pass) {
				count_running(cpu->current->files);
				count_running(cpu->current->workdir);
			} else {
				cpu->current->files->running = 0;
				cpu->current->workdir->running = 0;
			}
		}
	}
}

int fd_of_event(const struct event *event)
{
	return event->type == EV_statedump_root ? FD_ROOT : event_int_or(event, F_fd, FD_CWD);
}

struct file *file_of_event(struct model *model, const struct thread *thread,
			   const struct event *event)
{
	const bool is_root = event_has(event, F_fs_path);
	const char *path = is_root ? names_root(model, event) : names_full(model, thread, event);
	const bool deleted = !is_root && names_deleted(model, thread);

	if (event_has(event, F_ino))
		return file_get(model->inodes, path, deleted, event_int(event, F_mode),
				event_int(event, F_dev), event_int(event, F_ino));
	/* A directory of the thread's, or a descriptor in LTTng's dump, which has only a name. */
	if (g_str_has_prefix(path, "socket:["))
		return file_get_socket(model->inodes,
				       strtoull(path + strlen("socket:["), NULL, 10));
	return file_get(model->inodes, path, deleted, S_IFDIR, 0, 0);
}

static void bind_event(struct model *model, struct thread *thread, int fd,
		       const struct event *event)
{
	if (fd == FD_ROOT && event_int(event, F_host))
		g_hash_table_remove(thread->workdir->bindings, GINT_TO_POINTER(FD_ROOT));
	else
		fd_bind(model, thread, fd,
			file_of_event(model, event_is_dump(event) ? NULL : thread, event),
			event_int_or(event, F_flags, -1));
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
	fd_bind(model, thread, fd, file_get(model->inodes, path->str, false, 0,
					    event_int(event, F_dev), event_int(event, F_ino)),
		event_int(event, F_flags));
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
	if (last - first < g_hash_table_size(thread->files->bindings)) {
		for (u64 number = first; number <= last; number++)
			g_hash_table_remove(thread->files->bindings, GUINT_TO_POINTER(number));
		return;
	}
	g_hash_table_iter_init(&iter, thread->files->bindings);
	while (g_hash_table_iter_next(&iter, &fd, NULL))
		if (GPOINTER_TO_UINT(fd) >= first && GPOINTER_TO_UINT(fd) <= last)
			g_hash_table_iter_remove(&iter);
}

static void name_changed(struct model *model, struct thread *thread, const struct event *event)
{
	const bool renamed = event->type == EV_fs_rename;
	g_autoptr(GString) from = g_string_new(NULL), to = g_string_new(NULL);

	fd_resolve_event(from, model, thread, event, renamed ? F_old_name : F_filename);
	if (!renamed) {
		follow_deletion(model, from->str);
		return;
	}
	fd_resolve_event(to, model, thread, event, F_new_name);
	follow_rename(model, from->str, to->str,
		      machine_has_flag(model->machine, FLAGS_RENAME, event_int(event, F_flags),
				       "RENAME_EXCHANGE"));
}

/* Others in the namespace whose root or working directory was the old root have moved too. */
static void pivoted(struct model *model, const struct thread *mover)
{
	GHashTableIter iter;
	struct thread *thread;

	g_hash_table_iter_init(&iter, model->living);
	while (g_hash_table_iter_next(&iter, (void **)&thread, NULL)) {
		const struct file *cwd = fd_file(thread, FD_CWD);
		const struct binding *root = binding_of(thread, FD_ROOT);

		if (!thread->workdir || !mover->identity.namespaces[NAMESPACE_MNT] ||
		    thread->identity.namespaces[NAMESPACE_MNT] !=
		    mover->identity.namespaces[NAMESPACE_MNT])
			continue;
		if (cwd && !strcmp(cwd->path, root ? root->file->path : "/"))
			g_hash_table_remove(thread->workdir->bindings, GINT_TO_POINTER(FD_CWD));
		if (root && thread->workdir != mover->workdir)
			fd_bind(model, thread, FD_ROOT,
				file_get(model->inodes, "", false, S_IFDIR, 0, 0), -1);
	}
}

static void root_changed(struct model *model, struct thread *thread, const struct event *event)
{
	if (thread->call.active && thread->call.syscall &&
	    !strcmp(thread->call.syscall->name, "pivot_root"))
		pivoted(model, thread);
	bind_event(model, thread, FD_ROOT, event);
}

/* The thread may or may not have left a shared table, so later changes cannot be placed. */
static void may_have_unshared(struct fd_table *table)
{
	if (table->users > 1)
		table->followed = false;
}

/* A syscall is beginning whose own event the trace may lack. These have has_lasting_effect. */
static void call_began(struct model *model, struct thread *thread, const char *name)
{
	const bool *has = model->trace->has;

	if (!has[EV_fs_unshare] && !strcmp(name, "unshare")) {
		may_have_unshared(thread->files);
		may_have_unshared(thread->workdir);
	}
	if (!(has[EV_fs_unshare] && has[EV_fs_close_range]) && !strcmp(name, "close_range"))
		may_have_unshared(thread->files);
}

/* The same for one that has succeeded. */
static void call_succeeded(struct model *model, struct thread *thread, const char *name)
{
	const bool *has = model->trace->has;

	if (!has[EV_fs_unshare] && g_str_has_prefix(name, "execve") && thread->files->users > 1)
		table_replace(&thread->files, table_copy(thread->files));
	if (!has[EV_fs_rename] && g_str_has_prefix(name, "rename"))
		inodes_forget_directories(model->inodes);
	if (!has[EV_task_root] && (!strcmp(name, "chroot") || !strcmp(name, "pivot_root")))
		thread->root_unknown = true;
}

void descriptors_event(struct model *model, struct thread *thread, const struct event *event)
{
	if (!thread->files)
		return;

	switch (event->type) {
	case EV_kernel_arch_syscall_entry:
		if (thread->call.syscall)
			call_began(model, thread, thread->call.syscall->name);
		break;
	case EV_kernel_arch_syscall_exit:
		if (thread->call.syscall && !thread->call.ret)
			call_succeeded(model, thread, thread->call.syscall->name);
		break;
	case EV_fs_open:
		opened(model, thread, event);
		break;
	case EV_fs_fd_install:
		bind_event(model, thread, event_int(event, F_fd), event);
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
			bind_event(model, thread, FD_CWD, event);
		break;
	case EV_task_root:
		root_changed(model, thread, event);
		break;
	case EV_fs_rename:
	case EV_fs_unlink:
	case EV_fs_rmdir:
		if (!event_int(event, F_ret))
			name_changed(model, thread, event);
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
		table_replace(slot, table_share(model, table_of(first, fd)));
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
		bind_event(model, thread, fd_of_event(event), event);
		return;
	}
	correct_sharing(model, thread, 0, first_with_table(model, event));
	correct_sharing(model, thread, FD_CWD, event_int(event, F_fs_tid));
}
