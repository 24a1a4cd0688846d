// SPDX-License-Identifier: GPL-2.0
/* An end of a pipe belongs to each process that used it, or that the dump found holding it. */
#include <sys/stat.h>

#include "model/descriptors.h"
#include "model/names.h"
#include "pipes.h"

struct end {
	const struct pipe *pipe;
	const struct process *process;
	bool writes;
	u64 bytes;
};

struct pipe {
	char *name;
	GPtrArray *ends;
	bool selected, used;
};

struct pipes {
	const struct host *host;
	GHashTable *by_name, *ends;
	GPtrArray *all;
};

static unsigned int end_hash(const void *key)
{
	const struct end *end = key;

	return g_direct_hash(end->pipe) * 31 + g_direct_hash(end->process) + end->writes;
}

static gboolean end_equal(const void *a, const void *b)
{
	const struct end *x = a, *y = b;

	return x->pipe == y->pipe && x->process == y->process && x->writes == y->writes;
}

struct pipes *pipes_new(const struct host *host)
{
	struct pipes *pipes = g_new(struct pipes, 1);

	*pipes = (struct pipes){
		host, g_hash_table_new(g_str_hash, g_str_equal),
		g_hash_table_new(end_hash, end_equal),
		g_ptr_array_new(),
	};
	return pipes;
}

static void add(struct pipes *pipes, const char *name, const struct thread *thread, bool writes,
		u64 bytes)
{
	struct pipe *pipe = g_hash_table_lookup(pipes->by_name, name);
	struct end end = { .process = thread->process, .writes = writes }, *known;

	if (!pipe) {
		pipe = g_new(struct pipe, 1);
		*pipe = (struct pipe){ g_strdup(name), g_ptr_array_new(), false, false };
		g_hash_table_insert(pipes->by_name, pipe->name, pipe);
		g_ptr_array_add(pipes->all, pipe);
	}
	end.pipe = pipe;
	pipe->used |= !!bytes;
	pipe->selected |= host_selects(pipes->host, thread);
	known = g_hash_table_lookup(pipes->ends, &end);
	if (!known) {
		known = g_memdup2(&end, sizeof(end));
		g_hash_table_add(pipes->ends, known);
		g_ptr_array_add(pipe->ends, known);
	}
	known->bytes += bytes;
}

void pipes_event(struct pipes *pipes, const struct thread *thread, const struct event *event)
{
	struct model *model = pipes->host->model;

	if (event->type != EV_statedump_fd || !S_ISFIFO(event_int(event, F_mode)))
		return;
	thread = descriptors_owner(model, event);
	for (int writes = 0; thread && writes < 2; writes++)
		if ((event_int(event, F_flags) & ACCESS_MODE) != (writes ? READ_ONLY : WRITE_ONLY))
			add(pipes, names_full(model, NULL, event), thread, writes, 0);
}

void pipes_access(struct pipes *pipes, const struct access *access)
{
	if (S_ISFIFO(access->file->mode) && thread_is_real(access->thread))
		add(pipes, access->name, access->thread, access->kind == ACCESS_WRITE, access->ret);
}

void pipes_put(struct pipes *pipes, struct output *out)
{
	const struct options *options = pipes->host->options;
	/* People are spared the idle ones. */
	const bool all = options_narrow(options) || options->given & OPT_JSON;

	for (unsigned int i = 0; i < pipes->all->len; i++) {
		const struct pipe *pipe = pipes->all->pdata[i];

		if (!pipe->selected || !(all || pipe->used))
			continue;
		for (unsigned int j = 0; j < pipe->ends->len; j++) {
			const struct end *end = pipe->ends->pdata[j];
			const struct thread *leader = end->process->leader;

			if (!table_row(out))
				continue;
			put_host(out, pipes->host);
			put_text(out, "path", "PIPE", pipe->name);
			put_text(out, "end", "END", end->writes ? "write" : "read");
			put_id(out, "pid", "PID", end->process->pid);
			put_text(out, "comm", "COMM", leader ? leader->comm : NULL);
			put_bytes(out, "bytes", "BYTES", end->bytes);
		}
	}
}
