// SPDX-License-Identifier: GPL-2.0
/*
 * The state dump's view of files. Each event is written under the lock that
 * guards what it tells of, so that it is true at its timestamp.
 */
#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/sched/task.h>

#include "dump.h"
#include "task.h"
#include "values.h"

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

struct ltt_event *const ltt_fs_dump_events[] = {
	&ltt_event_statedump_fd,
	&ltt_event_statedump_cwd,
	&ltt_event_statedump_exe,
	NULL
};

static const char *path_of(struct ltt_dump *dump, const struct path *path)
{
	const char *name = d_path(path, dump->path, sizeof(dump->path));

	return IS_ERR(name) ? "" : name;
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

	if (!batch->left-- || !ltt_dump_has_room(dump))
		return fd + 1;
	ltt_dump_write(dump, statedump_fd, batch->task, fd, file, path_of(dump, &file->f_path));
	dump->descriptors++;
	return 0;
}

/* These return -ESRCH if @task no longer has what was asked for. */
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

int ltt_dump_cwd(struct ltt_dump *dump, struct task_struct *task)
{
	int err = ltt_dump_make_room(dump);
	struct fs_struct *fs;

	if (err)
		return err;

	task_lock(task);
	fs = task->fs;
	if (fs) {
		spin_lock(&fs->lock);
		ltt_dump_write(dump, statedump_cwd, task, path_of(dump, &fs->pwd));
		spin_unlock(&fs->lock);
	}
	task_unlock(task);
	return fs ? 0 : -ESRCH;
}

int ltt_dump_exe(struct ltt_dump *dump, struct task_struct *task)
{
	int err = ltt_dump_make_room(dump);
	struct file *file;

	if (err)
		return err;

	file = ltt_task_exe(task);
	if (!file)
		return -ESRCH;
	ltt_dump_write(dump, statedump_exe, task, path_of(dump, &file->f_path));
	fput(file);
	return 0;
}
