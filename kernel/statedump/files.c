// SPDX-License-Identifier: GPL-2.0
/*
 * The state dump's view of files. Each event is written under the lock that
 * guards what it tells of, so that it is true at its timestamp.
 */
#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/sched/task.h>

#include "files.h"
#include "fs/mounts.h"
#include "fs/path.h"
#include "inspect.h"
#include "schema/labels.h"
#include "schema/values.h"

/* How many descriptors are written each time that their table is locked. */
#define BATCH	16

LTT_DUMP_EVENT(statedump_fd,
	"An open descriptor, in the table of thread tid and those that share it",
	TP_PROTO(struct task_struct *task, int fd, const struct file *file, const char *path),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, pid, task->tgid),
	LTT_FS_DESCRIPTOR(fd, file, path));

LTT_DUMP_EVENT(statedump_cwd,
	"The working directory of thread tid and those that share it",
	TP_PROTO(struct task_struct *task, const char *path),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, pid, task->tgid),
	ltt_string(filename, path));

LTT_DUMP_EVENT(statedump_exe,
	"The program that a process is running",
	TP_PROTO(struct task_struct *task, const char *path),
	ltt_int(s32, pid, task->tgid),
	ltt_string(filename, path));

LTT_DUMP_EVENT(statedump_mapping,
	"A shared mapping that can change its file; of length 0 if the rest could not be listed",
	TP_PROTO(struct task_struct *task, const struct ltt_shared_map *mapping, const char *path),
	ltt_int(s32, pid, task->tgid),
	ltt_hex(u64, address, mapping->start),
	ltt_int(u64, length, mapping->end - mapping->start),
	ltt_int(u8, write, mapping->writable),
	ltt_string(filename, path));

LTT_DUMP_EVENT(statedump_root,
	"The root directory of thread tid and those that share it",
	TP_PROTO(struct task_struct *task, const struct ltt_place *place),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, pid, task->tgid),
	LTT_FS_PLACE(place));

LTT_DUMP_EVENT(statedump_place,
	"The dump's next full path is not the host's, or is deleted; as fs_place",
	TP_PROTO(const struct ltt_place *place),
	LTT_FS_PLACE(place),
	ltt_int(u8, deleted, place->deleted));

LTT_DUMP_EVENT(statedump_socket,
	"The two ends of the socket in the statedump_fd before; as net_endpoints",
	TP_PROTO(const struct ltt_endpoints *ends),
	LTT_NET_ENDPOINTS(ends));

struct ltt_event *const ltt_dump_file_events[] = {
	&ltt_event_statedump_fd,
	&ltt_event_statedump_cwd,
	&ltt_event_statedump_exe,
	&ltt_event_statedump_root,
	&ltt_event_statedump_place,
	&ltt_event_statedump_socket,
	&ltt_event_statedump_mapping,
	NULL
};

/* For the event that is written next. */
static const char *path_of(struct ltt_dump *dump, const struct path *path)
{
	const char *name = d_path(path, dump->path, sizeof(dump->path));
	struct ltt_place place;
	struct ltt_path buffer;

	if (IS_ERR(name))
		name = "";
	if (ltt_place_is_needed(&place, path, name)) {
		ltt_place_get(&place, &buffer, path->dentry);
		ltt_dump_write(dump, statedump_place, &place);
		ltt_path_put(&buffer);
	}
	return name;
}

static noinline void dump_socket(struct ltt_dump *dump, const struct file *file)
{
	struct ltt_endpoints ends;

	if (IS_ENABLED(CONFIG_NET) && ltt_endpoints_read(&ends, file))
		ltt_dump_write(dump, statedump_socket, &ends);
}

static void dump_root(struct ltt_dump *dump, struct task_struct *task, const struct path *root)
{
	struct ltt_place place = { .host = ltt_root_is_hosts(root) };
	struct ltt_path buffer;

	ltt_place_get(&place, &buffer, root->dentry);
	ltt_dump_write(dump, statedump_root, task, &place);
	ltt_path_put(&buffer);
}

static void dump_cwd(struct ltt_dump *dump, struct task_struct *task, const struct path *cwd)
{
	const char *name = ltt_dump_wants(dump, statedump_cwd) ? path_of(dump, cwd) : "";

	ltt_dump_write(dump, statedump_cwd, task, name);
}

struct batch {
	struct ltt_dump *dump;
	struct task_struct *task;
	unsigned int left;
};

/* Stops the walk by returning one more than the descriptor to go on from. */
static int dump_descriptor(const void *data, struct file *file, unsigned int fd)
{
	struct batch *batch = (struct batch *)data;
	struct ltt_dump *dump = batch->dump;
	const char *name;

	if (!batch->left-- || !ltt_dump_has_room(dump))
		return fd + 1;
	name = path_of(dump, &file->f_path);
	ltt_dump_write(dump, statedump_fd, batch->task, fd, file, name);
	dump_socket(dump, file);
	dump->descriptors++;
	return 0;
}

int ltt_dump_descriptors(struct ltt_dump *dump, struct task_struct *task)
{
	struct batch batch = { dump, task };
	int next = 1, err;

	while (next > 0 && ltt_dump_wants(dump, statedump_fd)) {
		err = ltt_dump_make_room(dump);
		if (err)
			return err;

		batch.left = BATCH;
		task_lock(task);
		next = task->files ? iterate_fd(task->files, next - 1, dump_descriptor, &batch) :
				     -ESRCH;
		task_unlock(task);
	}
	return min(next, 0);
}

static int dump_directory(struct ltt_dump *dump, struct task_struct *task, bool root)
{
	int err = ltt_dump_make_room(dump);
	struct fs_struct *fs;

	if (err)
		return err;

	task_lock(task);
	fs = task->fs;
	if (fs) {
		ltt_fs_lock(fs);
		if (root)
			dump_root(dump, task, &fs->root);
		else
			dump_cwd(dump, task, &fs->pwd);
		ltt_fs_unlock(fs);
	}
	task_unlock(task);
	return fs ? 0 : -ESRCH;
}

int ltt_dump_directories(struct ltt_dump *dump, struct task_struct *task)
{
	return dump_directory(dump, task, true) ?: dump_directory(dump, task, false);
}

int ltt_dump_exe(struct ltt_dump *dump, struct task_struct *task)
{
	int err = ltt_dump_make_room(dump);
	struct file *file;
	const char *name;

	if (err || !ltt_dump_wants(dump, statedump_exe))
		return err;

	file = ltt_task_exe(task);
	if (!file)
		return -ESRCH;
	name = path_of(dump, &file->f_path);
	ltt_dump_write(dump, statedump_exe, task, name);
	fput(file);
	return 0;
}

int ltt_dump_mappings(struct ltt_dump *dump, struct task_struct *task)
{
	struct ltt_shared_map mapping = { };
	const char *name;
	int err;

	while (ltt_dump_wants(dump, statedump_mapping)) {
		err = ltt_dump_make_room(dump);
		if (err)
			return err;
		err = ltt_task_next_mapping(task, &mapping);
		if (err == -EBUSY) {
			mapping = (struct ltt_shared_map){ };
			dump->path[0] = '\0';
			ltt_dump_write(dump, statedump_mapping, task, &mapping, dump->path);
		}
		if (err)
			break;
		name = path_of(dump, &mapping.path);
		ltt_dump_write(dump, statedump_mapping, task, &mapping, name);
		path_put(&mapping.path);
	}
	return 0;
}
