// SPDX-License-Identifier: GPL-2.0
/* lttreport procs: the tree of processes, what they ran and how they ended. */
#include "model/descriptors.h"
#include "report.h"

#define MAX_INDENT	40

struct sender {
	int signal;
	int pid;		/* TID_UNKNOWN for the kernel */
	char comm[COMM_SIZE];
};

struct proc {
	const struct process *process;
	char *exe;
	char **argv;		/* of its last exec */
	bool argv_truncated;
	bool exited, has_status, core_dumped;
	int exit_code, signal;
	GArray *senders;	/* the last of each signal */

	/* These are worked out at the end. */
	struct proc *parent, *first_child, *next_sibling;
	u64 begin, end, on_cpu;
	unsigned int threads, depth;
	bool selected, shown;
};

struct procs {
	struct host *host;
	GPtrArray *by_serial;
	GString *path;
};

static const char *check(const struct host *host)
{
	const bool *has = host->trace->has;

	if (!has[EV_sched_process_fork] && !has[EV_statedump_thread])
		return "sched_process_fork or statedump_thread";
	host_want(host, "parents are missing", EV_sched_process_fork, EV_OTHER);
	host_want(host, "arguments are missing", EV_fs_exec, EV_OTHER);
	host_want(host, "exit statuses are missing", EV_sched_process_exit, EV_OTHER);
	if (host->trace->lttng)
		host_note(host, "LTTng does not record how a process ended");
	host_want(host, "senders of signals are missing", EV_signal_generate, EV_OTHER);
	host_want(host, "CPU times and arguments are missing", EV_sched_switch, EV_OTHER);
	return NULL;
}

static struct proc *proc_of(struct procs *procs, const struct process *process)
{
	void **slot = array_slot(procs->by_serial, process->serial);

	if (!*slot) {
		*slot = g_new0(struct proc, 1);
		((struct proc *)*slot)->process = process;
	}
	return *slot;
}

static struct proc *proc_of_tid(struct procs *procs, int tid)
{
	const struct thread *thread = thread_find(procs->host->model, tid);

	return thread && thread->place != PLACE_DEAD ? proc_of(procs, thread->process) : NULL;
}

static void execed(struct procs *procs, const struct thread *thread, const struct event *event)
{
	struct proc *proc = proc_of(procs, thread->process);

	fd_resolve(procs->path, thread, event_int(event, F_dirfd), event_string(event, F_filename));
	g_free(proc->exe);
	proc->exe = g_strdup(procs->path->str);
	g_strfreev(proc->argv);
	proc->argv = event_strings(event, F_argv);
	proc->argv_truncated = event_int(event, F_argv_truncated);
	/* That was only the other threads making way. */
	proc->exited = false;
}

static struct sender *sender_of(const struct proc *proc, int signal)
{
	for (unsigned int i = 0; proc->senders && i < proc->senders->len; i++)
		if (g_array_index(proc->senders, struct sender, i).signal == signal)
			return &g_array_index(proc->senders, struct sender, i);
	return NULL;
}

static void signalled(struct procs *procs, const struct thread *current, const struct event *event)
{
	struct proc *proc = proc_of_tid(procs, event_int(event, F_tid));
	struct sender sender = { .signal = event_int(event, F_sig), .pid = TID_UNKNOWN };
	int pid = event_int(event, F_sender_pid);

	if (!proc || !g_str_has_prefix(event_label(event, F_result) ?: "", "queued"))
		return;
	/* A code above 0 is the kernel's, in whoever's context it was sent. */
	if (pid && event_int(event, F_code) <= 0) {
		sender.pid = pid;
		memcpy(sender.comm, current->comm, COMM_SIZE);
	}
	if (!proc->senders)
		proc->senders = g_array_new(false, false, sizeof(sender));
	if (sender_of(proc, sender.signal))
		*sender_of(proc, sender.signal) = sender;
	else
		g_array_append_val(proc->senders, sender);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct procs *procs = data;
	struct proc *proc;

	switch (event->type) {
	case EV_fs_exec:
		if (thread_is_real(thread) && !event_int(event, F_ret))
			execed(procs, thread, event);
		break;
	case EV_statedump_exe:
		proc = proc_of_tid(procs, event_int(event, F_pid));
		if (proc && !proc->exe)
			proc->exe = g_strdup(event_string(event, F_filename));
		break;
	case EV_signal_generate:
		signalled(procs, thread, event);
		break;
	case EV_sched_process_exit:
		/* The last thread to go has the status of the process. */
		proc = proc_of_tid(procs, event_int(event, F_tid));
		if (!proc)
			break;
		proc->exited = true;
		proc->has_status = event_has(event, F_exit_code);
		proc->exit_code = event_int(event, F_exit_code);
		proc->signal = event_int(event, F_signal);
		proc->core_dumped = event_int(event, F_core_dumped);
		break;
	default:
		break;
	}
}

static void *start(struct host *host)
{
	static const struct observer observer = { .event = on_event };
	struct procs *procs = g_new(struct procs, 1);

	*procs = (struct procs){ host, g_ptr_array_new(), g_string_new(NULL) };
	model_watch(host->model, &observer, procs);
	return procs;
}

static void sum_threads(struct procs *procs)
{
	const GPtrArray *threads = procs->host->model->threads;

	for (unsigned int i = 0; i < threads->len; i++) {
		const struct thread *thread = threads->pdata[i];
		struct proc *proc = proc_of(procs, thread->process);

		proc->begin = proc->threads++ ? MIN(proc->begin, thread->begin) : thread->begin;
		proc->end = MAX(proc->end, thread->end);
		proc->on_cpu += thread->times.on_cpu;
		proc->selected |= host_selects(procs->host, thread);
		if (thread->place != PLACE_DEAD && !thread->exiting)
			proc->exited = false;
	}
}

/* Returns the first root. Going backwards leaves siblings in order of birth. */
static struct proc *build_tree(struct procs *procs)
{
	struct proc *roots = NULL, **list;

	for (unsigned int i = procs->by_serial->len; i--;) {
		struct proc *proc = procs->by_serial->pdata[i];

		if (!proc || !proc->threads)
			continue;
		if (proc->process->parent)
			proc->parent = proc_of(procs, proc->process->parent);
		list = proc->parent ? &proc->parent->first_child : &roots;
		proc->next_sibling = *list;
		*list = proc;
	}
	return roots;
}

/* In preorder, without recursion: a chain of forks can be of any length. */
static struct proc *next_in_tree(struct proc *proc)
{
	if (proc->first_child)
		return proc->first_child;
	while (proc && !proc->next_sibling)
		proc = proc->parent;
	return proc ? proc->next_sibling : NULL;
}

/* A selected process brings its descendants. People are spared the idle ones. */
static void choose(const struct host *host, struct proc *roots)
{
	bool narrowed = options_narrow(host->options);
	bool all = narrowed || (host->options->given & OPT_JSON);

	for (struct proc *proc = roots; proc; proc = next_in_tree(proc)) {
		bool active = proc->on_cpu || proc->process->forked || proc->exited;

		proc->selected |= proc->parent && proc->parent->selected;
		if (!proc->selected || !host_overlaps(host, proc->begin, proc->end) ||
		    !(all || (active && !proc->process->leader->kernel)))
			continue;
		proc->shown = true;
		for (struct proc *up = proc->parent; up && !up->shown && !narrowed; up = up->parent)
			up->shown = true;
	}
}

static void put_ending(const struct host *host, struct output *out, const struct proc *proc)
{
	bool known = proc->exited && proc->has_status, killed = known && proc->signal;
	const char *signal = killed ? machine_signal(host->model->machine, proc->signal) : NULL;
	const struct sender *sender = killed ? sender_of(proc, proc->signal) : NULL;
	bool by_process = sender && sender->pid != TID_UNKNOWN;
	GString *text = g_string_new(signal);

	if (by_process)
		g_string_append_printf(text, " from %s %d", sender->comm, sender->pid);
	else if (sender)
		g_string_append(text, " from the kernel");
	else if (known && !killed)
		g_string_printf(text, "exit %d", proc->exit_code);
	else if (!known && (proc->exited || !proc->process->threads->len))
		g_string_assign(text, "ended");
	if (killed && proc->core_dumped)
		g_string_append(text, ", core");

	put_text(out, "status", "STATUS", text->len ? text->str : NULL);
	put_id(out, "exit_code", NULL, known && !killed ? proc->exit_code : -1);
	put_text(out, "signal", NULL, signal);
	put_id(out, "sender_pid", NULL, by_process ? sender->pid : TID_UNKNOWN);
	put_text(out, "sender_comm", NULL, by_process ? sender->comm : NULL);
	g_string_free(text, true);
}

/* Its host's ids begin at @base. */
static void put_proc(const struct host *host, struct output *out, const struct proc *proc,
		     unsigned int base)
{
	const struct process *process = proc->process;
	char *bracketed = g_strdup_printf("[%s]", process->leader->comm);

	put_host(out, host);
	put_int(out, "id", NULL, base + process->serial);
	put_id(out, "parent_id", NULL, proc->parent ? (int)(base + process->parent->serial) : -1);
	put_id(out, "pid", "PID", process->pid);
	put_id(out, "ppid", NULL, process->ppid);
	put_text(out, "comm", NULL, process->leader->comm);
	put_bool(out, "forked", NULL, process->forked);
	if (process->forked)
		put_time(out, NULL, "START", proc->begin);
	else
		put_none(out, NULL, "START");
	put_time(out, "begin_ns", NULL, proc->begin);
	put_duration(out, "duration_ns", "DURATION", proc->end - proc->begin);
	put_duration(out, "on_cpu_ns", "ON CPU", proc->on_cpu);
	put_int(out, "threads", "THREADS", proc->threads);
	put_ending(host, out, proc);
	put_text(out, "exe", NULL, proc->exe);
	put_words(out, "argv", NULL, proc->argv);
	put_bool(out, "argv_truncated", NULL, proc->argv_truncated);
	put_indent(out, MIN(2 * proc->depth, MAX_INDENT));
	if (proc->argv && *proc->argv)
		put_words(out, NULL, "COMMAND", proc->argv);
	else
		put_text(out, NULL, "COMMAND", bracketed);
	g_free(bracketed);
}

static void print_tree(struct procs *procs, struct output *out, unsigned int base)
{
	struct proc *roots;

	sum_threads(procs);
	roots = build_tree(procs);
	choose(procs->host, roots);
	for (struct proc *proc = roots; proc; proc = next_in_tree(proc)) {
		if (proc->parent && proc->parent->shown)
			proc->depth = proc->parent->depth + 1;
		if (proc->shown && table_row(out))
			put_proc(procs->host, out, proc, base);
	}
}

static void print(const struct fleet *fleet, const GPtrArray *parts, struct output *out)
{
	unsigned int base = 0;

	table_begin(out, "processes", "Processes");
	for (unsigned int i = 0; i < parts->len; i++) {
		struct procs *procs = parts->pdata[i];

		print_tree(procs, out, base);
		base += procs->host->model->processes->len;
	}
	table_end(out);
}

const struct report procs_report = {
	.name = "procs",
	.needs_files = true,
	.check = check,
	.start = start,
	.print = print,
};
