// SPDX-License-Identifier: GPL-2.0
/* lttreport time: where the time of each thread, process, cgroup and CPU went. */
#include "report.h"

/* A thread, a process or a cgroup. */
struct row {
	const struct host *host;
	const struct thread *thread;	/* the last one added, so that one that returns counts once */
	u64 cgroup;
	unsigned int threads;
	struct times times;
};

/* The rows of a table, and those of the host being added by their key. */
struct rows {
	GPtrArray *all;
	const struct host *host;
	GHashTable *index;
};

static void check_user_time(const struct host *host)
{
	const struct trace *trace = host->trace;

	if (!trace->stock) {
		host_want(host, "some kernel time counts as user time",
			  EV_kernel_trap_entry, EV_kernel_trap_exit,
			  EV_kernel_user_return_entry, EV_kernel_user_return_exit, EV_OTHER);
	} else if (host->model->sees_user) {
		host_note(host, "on a stock kernel, user time includes traps other than page faults and interrupts, and the few hundred instructions on the way into and out of each fault and interrupt");
		host_want(host, "signal delivery and task work count as user time",
			  EV_kernel_user_return_entry, EV_kernel_user_return_exit, EV_OTHER);
		host_want(host, "a thread's mode stays unknown until its first syscall or fault",
			  EV_kernel_user_tick, EV_OTHER);
	} else {
		host_note(host,
			  "user time cannot be told from faults or interrupts, and is unknown");
	}
}

static const char *check(const struct host *host)
{
	const struct model *model = host->model;

	if (!model->sees_switches)
		return "sched_switch";
	host_want(host, "user and syscall time are unknown",
		 EV_kernel_arch_syscall_entry, EV_kernel_arch_syscall_exit, EV_OTHER);
	if (!model->sees_wakeups)
		host_want(host, "blocked time is unknown", EV_sched_wakeup, EV_OTHER);
	if (host->trace->filter_syscalls)
		host_note(host,
			  "user time cannot be told from the dropped syscalls, and is unknown");
	host_want(host, "softirqs count as what they interrupted",
		 EV_softirq_entry, EV_softirq_exit, EV_OTHER);
	if (host->trace->dialect == DIALECT_LTTNG && !model->sees[EV_kernel_trap_entry]) {
		host_note(host, "LTTng does not mark the end of faults and traps: they count as what they interrupted");
		if (!model->sees[EV_irq_handler_entry])
			host_want(host, "interrupts count as what they interrupted",
				 EV_irq_handler_entry, EV_irq_handler_exit, EV_OTHER);
		return NULL;
	}
	host_want(host, "interrupts count as what they interrupted",
		 EV_kernel_irq_entry, EV_kernel_irq_exit, EV_OTHER);
	host_want(host, "faults are not told from the time around them",
		 EV_kernel_page_fault_entry, EV_kernel_page_fault_exit, EV_OTHER);
	check_user_time(host);
	host_want_available(host, "some waits, and the start or end of some threads, are unknown",
			    EV_sched_wakeup, EV_sched_wakeup_new, EV_sched_process_fork,
			    EV_sched_process_exit, EV_OTHER);
	host_want_available(host, "cgroups are unknown", EV_cgroup_attach_task, EV_OTHER);
	return NULL;
}

static void *start(struct host *host)
{
	return host;
}

static void put_times(struct output *out, const struct host *host, const struct times *times,
		      bool cpu)
{
	static const char *const headings[NR_STATES] = {
		"USER", "SYSCALL", "FAULT", "IRQ", "SOFTIRQ", "OTHER",
		"RUNNABLE", "BLOCKED", "UNKNOWN", "IDLE",
	};
	char key[32];

	for (int state = 0; state < NR_STATES; state++) {
		if (cpu ? state == STATE_RUNNABLE || state == STATE_BLOCKED : state == STATE_IDLE)
			continue;
		snprintf(key, sizeof(key), "%s_ns", state_name(state));
		put_millis(known_if(out, state_is_measured(host->model, state)), key,
			   headings[state], times->in[state]);
	}
	if (!cpu)
		put_millis(out, "on_cpu_ns", NULL, times->on_cpu);
}

static struct row *row_add(struct rows *rows, u64 key, const struct thread *thread,
			   const struct times *times)
{
	struct row *row = g_hash_table_lookup(rows->index, &key);

	if (!row) {
		row = g_new0(struct row, 1);
		row->host = rows->host;
		g_hash_table_insert(rows->index, g_memdup2(&key, sizeof(key)), row);
		g_ptr_array_add(rows->all, row);
	}
	row->threads += row->thread != thread;
	row->thread = thread;
	times_add(&row->times, times);
	return row;
}

static void add_thread(struct rows *rows, const struct thread *thread)
{
	row_add(rows, thread->serial, thread, &thread->times);
}

static void put_thread(struct output *out, const struct row *row)
{
	const struct thread *thread = row->thread;

	put_id(out, "tid", "TID", thread->tid);
	put_id(out, "pid", "PID", thread_pid(thread));
	put_text(out, "comm", "COMM", thread->comm);
	put_time(out, "begin_ns", NULL, MAX(thread->begin, row->host->model->from));
	put_time(out, "end_ns", NULL, MIN(thread->end, row->host->model->to));
}

static void add_to_process(struct rows *rows, const struct thread *thread)
{
	row_add(rows, thread->process->serial, thread, &thread->times);
}

static void put_process(struct output *out, const struct row *row)
{
	put_id(out, "pid", "PID", row->thread->process->pid);
	put_text(out, "comm", "COMM", row->thread->process->leader->comm);
	put_int(out, "threads", "THREADS", row->threads);
}

static void add_to_cgroups(struct rows *rows, const struct thread *thread)
{
	struct cgroup_stay stay;

	for (unsigned int i = 0; thread_stay(rows->host->model, thread, i, &stay); i++)
		row_add(rows, stay.cgroup, thread, &stay.times)->cgroup = stay.cgroup;
}

static void put_cgroup(struct output *out, const struct row *row)
{
	put_int(out, "id", "ID", row->cgroup);
	put_text(out, "path", "PATH", cgroup_path(row->host->model, row->cgroup));
	put_int(out, "threads", "THREADS", row->threads);
}

static int by_time(const void *a, const void *b)
{
	const struct row *x = *(struct row *const *)a, *y = *(struct row *const *)b;

	return compare(y->times.on_cpu, x->times.on_cpu) ?: compare(x->host, y->host) ?:
	       compare(x->thread->tid, y->thread->tid);
}

static GPtrArray *gather(const GPtrArray *hosts, void (*add)(struct rows *, const struct thread *))
{
	struct rows rows = {
		.all = g_ptr_array_new_with_free_func(g_free),
		.index = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
	};

	for (unsigned int i = 0; i < hosts->len; i++) {
		rows.host = hosts->pdata[i];
		g_hash_table_remove_all(rows.index);
		for (unsigned int j = 0; j < rows.host->model->threads->len; j++) {
			const struct thread *thread = rows.host->model->threads->pdata[j];

			if (host_selects(rows.host, thread) &&
			    host_overlaps(rows.host, thread->begin, thread->end))
				add(&rows, thread);
		}
	}
	g_hash_table_unref(rows.index);
	g_ptr_array_sort(rows.all, by_time);
	return rows.all;
}

/* Takes over @rows. People are spared those that never ran, unless they asked for them. */
static void print_rows(GPtrArray *rows, struct output *out,
		       void (*put)(struct output *, const struct row *))
{
	for (unsigned int i = 0; i < rows->len; i++) {
		const struct row *row = rows->pdata[i];
		const struct options *options = row->host->options;
		bool shown = row->times.on_cpu || options_narrow(options) ||
			     (options->given & OPT_JSON);

		if (!shown || !table_row(out))
			continue;
		put_host(out, row->host);
		put(out, row);
		put_times(out, row->host, &row->times, false);
	}
	table_end(out);
	g_ptr_array_unref(rows);
}

static void print_cpus(const struct host *host, struct output *out)
{
	for (unsigned int i = 0; i < host->model->cpus->len; i++) {
		const struct cpu *cpu = host->model->cpus->pdata[i];

		if (!cpu || !table_row(out))
			continue;
		put_host(out, host);
		put_int(out, "cpu", "CPU", cpu->id);
		put_time(out, "begin_ns", NULL, host->model->from);
		put_time(out, "end_ns", NULL, host->model->to);
		put_times(out, host, &cpu->times, true);
	}
}

static void print(const struct fleet *fleet, const GPtrArray *hosts, struct output *out)
{
	bool cgroups = false;

	for_each_host(host, fleet)
		cgroups |= g_hash_table_size(host->model->cgroups) > 0;

	table_begin(out, "threads", "Threads (ms)");
	print_rows(gather(hosts, add_thread), out, put_thread);
	table_begin(out, "processes", "Processes (ms)");
	print_rows(gather(hosts, add_to_process), out, put_process);
	table_begin(out, "cgroups", cgroups ? "Cgroups (ms)" : NULL);
	print_rows(gather(hosts, add_to_cgroups), out, put_cgroup);

	table_begin(out, "cpus", options_narrow(fleet->options) ?
		    "CPUs, with all their threads (ms)" : "CPUs (ms)");
	table_show_all(out);
	for (unsigned int i = 0; i < hosts->len; i++)
		print_cpus(hosts->pdata[i], out);
	table_end(out);
}

const struct report time_report = {
	.name = "time",
	.needs = NEEDS_DEAD,
	.check = check,
	.start = start,
	.print = print,
};
