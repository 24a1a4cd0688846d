// SPDX-License-Identifier: GPL-2.0
/* lttreport procs: the tree of processes, what they ran and how they ended. */
#include "model/descriptors.h"
#include "model/names.h"
#include "report.h"

#define MAX_INDENT	40

struct sender {
	int signal;
	int pid;		/* TID_UNKNOWN for the kernel */
	char comm[COMM_SIZE];
};

struct proc {
	const struct process *process;
	char *exe, *script;
	char *opened[2];	/* the first and the last program of the exec under way */
	char **argv;		/* of its last exec */
	bool argv_truncated;
	bool exited, has_status, core_dumped;
	int exit_code, signal;
	bool oom_victim;
	struct {
		int signal;	/* 0 if there was none */
		u64 address, ip;
	} fault;		/* the cause of the last signal of its kind */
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
	/* The model makes a child after its observers have seen the fork. */
	const struct proc *forking;
	int child_tid;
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
	host_want_available(host, "the path of a program may be relative", EV_fs_chdir,
			    EV_fs_unshare, EV_fs_rename, EV_OTHER);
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

static void forget_program(struct proc *proc)
{
	g_clear_pointer(&proc->exe, g_free);
	g_clear_pointer(&proc->script, g_free);
	g_clear_pointer(&proc->argv, g_strfreev);
	proc->argv_truncated = false;
	/* That was only the other threads making way for an exec. */
	proc->exited = false;
}

static void exec_opened(struct procs *procs, const struct thread *thread, const struct event *event)
{
	struct proc *proc = proc_of(procs, thread->process);
	char **slot = &proc->opened[!!proc->opened[0]];

	g_free(*slot);
	*slot = g_strdup(names_full(procs->host->model, thread, event));
}

static void exec_ended(struct procs *procs, const struct thread *thread, const struct event *event)
{
	struct proc *proc = proc_of(procs, thread->process);
	g_autofree char *first = g_steal_pointer(&proc->opened[0]);
	g_autofree char *last = g_steal_pointer(&proc->opened[1]);

	if (event_int(event, F_ret))
		return;
	forget_program(proc);
	if (!first) {
		fd_resolve_event(procs->path, procs->host->model, thread, event, F_filename);
		first = g_strdup(procs->path->str);
	}
	proc->exe = g_strdup(last ?: first);
	proc->script = last ? g_strdup(first) : NULL;
	proc->argv = event_strings(event, F_argv);
	proc->argv_truncated = event_int(event, F_argv_truncated);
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
	/* If this one is for a fault too, a signal_fault follows. */
	if (sender.signal == proc->fault.signal)
		proc->fault.signal = 0;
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

static void faulted(struct proc *proc, const struct event *event)
{
	proc->fault.signal = event_int(event, F_sig);
	proc->fault.address = event_int(event, F_address);
	proc->fault.ip = event_int(event, F_ip);
}

static void inherit_program(struct procs *procs)
{
	const struct proc *parent = g_steal_pointer(&procs->forking);
	struct proc *child = proc_of_tid(procs, procs->child_tid);

	if (child && !child->exe) {
		child->exe = g_strdup(parent->exe);
		child->script = g_strdup(parent->script);
	}
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct procs *procs = data;
	const bool *has = procs->host->trace->has;
	struct proc *proc;

	if (procs->forking)
		inherit_program(procs);
	switch (event->type) {
	case EV_fs_exec:
		if (thread_is_real(thread))
			exec_ended(procs, thread, event);
		break;
	case EV_fs_exec_file:
		if (thread_is_real(thread) && has[EV_fs_exec] && !event_int(event, F_loader))
			exec_opened(procs, thread, event);
		break;
	case EV_sched_process_fork:
		if (thread_is_real(thread) && has[EV_fs_exec] && event_has(event, F_clone_flags) &&
		    event_int(event, F_child_pid) == event_int(event, F_child_tid) &&
		    event_int(event, F_parent_tid) == thread->tid)
			procs->forking = proc_of(procs, thread->process);
		procs->child_tid = event_int(event, F_child_tid);
		break;
	case EV_signal_fault:
		if (thread_is_real(thread))
			faulted(proc_of(procs, thread->process), event);
		break;
	case EV_oom_victim:
		proc = proc_of_tid(procs, event_int(event, F_tid));
		if (proc)
			proc->oom_victim = true;
		break;
	case EV_sched_process_exec:
		if (thread_is_real(thread) && !has[EV_fs_exec])
			forget_program(proc_of(procs, thread->process));
		break;
	case EV_statedump_exe:
		proc = proc_of_tid(procs, event_int(event, F_pid));
		if (proc && !proc->exe && (has[EV_fs_exec] || has[EV_sched_process_exec]))
			proc->exe = g_strdup(names_full(procs->host->model, NULL, event));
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
		/* Only the thread that wrote the core is sure to tell of it. */
		proc->core_dumped |= event_int(event, F_core_dumped);
		break;
	default:
		break;
	}
}

static void *start(struct host *host)
{
	static const struct observer observer = { .event = on_event };
	struct procs *procs = g_new(struct procs, 1);

	*procs = (struct procs){ host, g_ptr_array_new(), g_string_new(NULL), NULL, 0 };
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
	bool by_fault = killed && proc->fault.signal == proc->signal;
	/* The OOM killer also marks a thread that another has killed. */
	bool by_oom = killed && proc->oom_victim && proc->signal == SIGNAL_KILL && !by_process;
	GString *text = g_string_new(signal);

	if (by_oom)
		g_string_append(text, " from the kernel's OOM killer");
	else if (by_fault)
		g_string_append_printf(text, " from the kernel, at address %#llx",
				       proc->fault.address);
	else if (by_process)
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
	put_bool(known_if(out, host->trace->has[EV_oom_victim]), "oom_killed", NULL, by_oom);
	put_unsigned(known_if(out, by_fault), "fault_address", NULL, proc->fault.address);
	put_unsigned(known_if(out, by_fault), "fault_ip", NULL, proc->fault.ip);
	g_string_free(text, true);
}

/* As they were when the process was last seen. */
static void put_identity(const struct host *host, struct output *out, const struct thread *leader)
{
	const struct identity *identity = &leader->identity;
	struct count namespaces[NR_NAMESPACES];
	size_t count = 0;

	put_int(known_if(out, identity->has_uid), "uid", "UID",
		identity->credentials[CREDENTIAL_UID]);
	for (int i = CREDENTIAL_EUID; i < NR_CREDENTIALS; i++)
		put_unsigned(known_if(out, identity->has_credentials), credential_names[i], NULL,
			     identity->credentials[i]);
	put_text(out, "cgroup", "CGROUP", cgroup_path(host->model, leader->cgroup));
	put_id(out, "vpid", NULL, identity->vtid ?: TID_UNKNOWN);
	for (int i = 0; i < NR_NAMESPACES; i++)
		if (identity->namespaces[i])
			namespaces[count++] = (struct count){ namespace_names[i],
							      identity->namespaces[i] };
	put_counts(out, "namespaces", NULL, namespaces, count);
}

static void put_command(struct output *out, const struct proc *proc)
{
	char name[COMM_SIZE + 2];
	GPtrArray *words;

	if (!proc->argv || !*proc->argv) {
		snprintf(name, sizeof(name), "[%s]", proc->process->leader->comm);
		put_text(out, NULL, "COMMAND", name);
		return;
	}
	words = g_ptr_array_new();
	for (char **word = proc->argv; *word; word++)
		g_ptr_array_add(words, *word);
	if (proc->argv_truncated)
		g_ptr_array_add(words, (void *)"[truncated]");
	g_ptr_array_add(words, NULL);
	put_words(out, NULL, "COMMAND", (char **)words->pdata);
	g_ptr_array_unref(words);
}

/* Its host's ids begin at @base. */
static void put_proc(const struct host *host, struct output *out, const struct proc *proc,
		     unsigned int base)
{
	const struct process *process = proc->process;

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
	put_duration(known_if(out, !trace_unavailable(host->trace, EV_sched_switch)),
		     "on_cpu_ns", "ON CPU", proc->on_cpu);
	put_int(out, "threads", "THREADS", proc->threads);
	put_identity(host, out, process->leader);
	put_ending(host, out, proc);
	put_text(out, "exe", NULL, proc->exe);
	put_text(out, "script", NULL, proc->script);
	put_words(out, "argv", NULL, proc->argv);
	put_bool(out, "argv_truncated", NULL, proc->argv_truncated);
	put_indent(out, MIN(2 * proc->depth, MAX_INDENT));
	put_command(out, proc);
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
	.needs = NEEDS_FILES | NEEDS_DEAD,
	.check = check,
	.start = start,
	.print = print,
};
