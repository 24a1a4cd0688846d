// SPDX-License-Identifier: GPL-2.0
/* What the selected processes have open at the end of the window, used or not. */
#include "model/descriptors.h"
#include "open_files.h"

struct descriptor {
	int pid, fd;
	const char *comm;
	const char *path;	/* NULL if it is in doubt */
};

struct open_files {
	const struct host *host;
	GStringChunk *names;
	GArray *descriptors;	/* NULL until they have been listed */
	u64 time;		/* at which they were open */
};

static void list_table(struct open_files *open, const struct thread *thread)
{
	const char *comm = g_string_chunk_insert(open->names, thread->process->leader->comm);
	g_autoptr(GArray) fds = fd_list(thread);

	for (unsigned int i = 0; i < fds->len; i++) {
		struct descriptor row = { thread_pid(thread), g_array_index(fds, int, i), comm,
					  NULL };
		const struct file *file = fd_file(thread, row.fd);

		if (file)
			row.path = g_string_chunk_insert_const(open->names, file_name(file));
		g_array_append_val(open->descriptors, row);
	}
}

/* Threads usually share one table of descriptors, but need not. */
static void list_process(struct open_files *open, const struct process *process)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < process->threads->len; i++) {
		const struct thread *thread = process->threads->pdata[i];

		if (!thread->exiting && host_selects(open->host, thread) &&
		    g_hash_table_add(listed, thread->files))
			list_table(open, thread);
	}
}

static void list_once(struct open_files *open, u64 time)
{
	const GPtrArray *processes = open->host->model->processes;

	if (open->descriptors)
		return;
	open->time = time;
	open->descriptors = g_array_new(false, false, sizeof(struct descriptor));
	for (unsigned int i = 0; i < processes->len; i++)
		list_process(open, processes->pdata[i]);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct open_files *open = data;
	const struct model *model = open->host->model;

	if (host_is_ending(open->host, event))
		list_once(open, MIN(event->time, model->to));
}

struct open_files *open_files_watch(struct host *host)
{
	static const struct observer observer = { .event = on_event };
	struct open_files *open = g_new(struct open_files, 1);

	*open = (struct open_files){ host, g_string_chunk_new(1 << 12), NULL, 0 };
	model_watch(host->model, &observer, open);
	return open;
}

void open_files_put(struct open_files *open, struct output *out)
{
	list_once(open, open->host->model->to);
	for (unsigned int i = 0; i < open->descriptors->len; i++) {
		const struct descriptor *row = &g_array_index(open->descriptors, struct descriptor,
							      i);

		if (!table_row(out))
			continue;
		put_host(out, open->host);
		put_time(out, "time_ns", "OPEN AT", open->time);
		put_id(out, "pid", "PID", row->pid);
		put_text(out, "comm", "COMM", row->comm);
		put_int(out, "fd", "FD", row->fd);
		put_text(out, "path", "FILE", row->path);
	}
}
