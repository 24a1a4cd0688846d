// SPDX-License-Identifier: GPL-2.0
/* lttreport time: where the time of each thread, process, cgroup and CPU went. */
#include "report.h"

/* A process or a cgroup. */
struct group {
	const struct process *process;
	u64 cgroup;
	unsigned int threads;
	const struct thread *last;	/* so that a thread that returns counts once */
	struct times times;
};

static const char *check(struct run *run)
{
	const struct model *model = run->model;

	if (!model->sees_switches)
		return "sched_switch";
	run_want(run, "user and syscall time are unknown",
		 EV_kernel_arch_syscall_entry, EV_kernel_arch_syscall_exit, EV_OTHER);
	if (!model->sees_wakeups)
		run_want(run, "blocked time is unknown", EV_sched_wakeup, EV_OTHER);
	if (run->trace->filter_syscalls)
		run_note(run, "user time cannot be told from the dropped syscalls, and is unknown");
	run_want(run, "softirqs count as what they interrupted",
		 EV_softirq_entry, EV_softirq_exit, EV_OTHER);
	if (run->trace->lttng && !model->sees[EV_kernel_trap_entry]) {
		run_note(run, "LTTng does not mark the end of faults and traps: they count as what they interrupted");
		if (!model->sees[EV_irq_handler_entry])
			run_want(run, "interrupts count as what they interrupted",
				 EV_irq_handler_entry, EV_irq_handler_exit, EV_OTHER);
		return NULL;
	}
	run_want(run, "interrupts count as what they interrupted",
		 EV_kernel_irq_entry, EV_kernel_irq_exit, EV_OTHER);
	run_want(run, "faults are not told from the time around them",
		 EV_kernel_page_fault_entry, EV_kernel_page_fault_exit, EV_OTHER);
	run_want(run, "some kernel time counts as user time",
		 EV_kernel_trap_entry, EV_kernel_trap_exit,
		 EV_kernel_user_return_entry, EV_kernel_user_return_exit, EV_OTHER);
	return NULL;
}

static void *start(struct run *run)
{
	return run;
}

static void put_times(struct output *out, const struct times *times, bool cpu)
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
		put_millis(out, key, headings[state], times->in[state]);
	}
	if (!cpu)
		put_millis(out, "on_cpu_ns", NULL, times->on_cpu);
}

static int by_thread_time(const void *a, const void *b)
{
	const struct thread *x = *(struct thread *const *)a, *y = *(struct thread *const *)b;

	return compare(y->times.on_cpu, x->times.on_cpu) ?: compare(x->tid, y->tid);
}

static int by_group_time(const void *a, const void *b)
{
	const struct group *x = *(struct group *const *)a, *y = *(struct group *const *)b;

	return compare(y->times.on_cpu, x->times.on_cpu);
}

/* People are spared those that never ran, unless they asked for them. */
static bool shown(const struct run *run, const struct times *times)
{
	return times->on_cpu || (run->options->given & (OPT_JSON | OPT_PID | OPT_COMM));
}

static void print_threads(const struct run *run, const GPtrArray *threads, struct output *out)
{
	table_begin(out, "threads", "Threads (ms)");
	for (unsigned int i = 0; i < threads->len; i++) {
		const struct thread *thread = threads->pdata[i];

		if (!shown(run, &thread->times) || !table_row(out))
			continue;
		put_id(out, "tid", "TID", thread->tid);
		put_id(out, "pid", "PID", thread_pid(thread));
		put_text(out, "comm", "COMM", thread->comm);
		put_times(out, &thread->times, false);
		put_time(out, "begin_ns", NULL, MAX(thread->begin, run->model->from));
		put_time(out, "end_ns", NULL, MIN(thread->end, run->model->to));
	}
	table_end(out);
}

static struct group *group_add(GHashTable *index, GPtrArray *groups, u64 key,
			       const struct thread *thread, const struct times *times)
{
	struct group *group = g_hash_table_lookup(index, &key);

	if (!group) {
		group = g_new0(struct group, 1);
		g_hash_table_insert(index, g_memdup2(&key, sizeof(key)), group);
		g_ptr_array_add(groups, group);
	}
	group->threads += group->last != thread;
	group->last = thread;
	times_add(&group->times, times);
	return group;
}

static void add_to_process(GHashTable *index, GPtrArray *groups, const struct thread *thread)
{
	group_add(index, groups, thread->process->serial, thread, &thread->times)->process =
		thread->process;
}

static void add_to_cgroups(GHashTable *index, GPtrArray *groups, const struct thread *thread)
{
	unsigned int moves = thread->stays ? thread->stays->len : 0;
	struct times before = { 0 };

	for (unsigned int i = 0; i <= moves; i++) {
		struct cgroup_stay stay = { thread->cgroup, thread->times };
		struct times times;

		if (i < moves)
			stay = g_array_index(thread->stays, struct cgroup_stay, i);
		for (int state = 0; state < NR_STATES; state++)
			times.in[state] = stay.times.in[state] - before.in[state];
		times.on_cpu = stay.times.on_cpu - before.on_cpu;
		group_add(index, groups, stay.cgroup, thread, &times)->cgroup = stay.cgroup;
		before = stay.times;
	}
}

static void print_groups(const struct run *run, const GPtrArray *threads, struct output *out,
			 void (*add)(GHashTable *, GPtrArray *, const struct thread *))
{
	GHashTable *index = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < threads->len; i++)
		add(index, groups, threads->pdata[i]);
	g_ptr_array_sort(groups, by_group_time);

	for (unsigned int i = 0; i < groups->len; i++) {
		const struct group *group = groups->pdata[i];

		if (!shown(run, &group->times) || !table_row(out))
			continue;
		if (group->process) {
			put_id(out, "pid", "PID", group->process->pid);
			put_text(out, "comm", "COMM", group->process->leader->comm);
		} else {
			put_int(out, "id", "ID", group->cgroup);
			put_text(out, "path", "PATH", cgroup_path(run->model, group->cgroup));
		}
		put_int(out, "threads", "THREADS", group->threads);
		put_times(out, &group->times, false);
	}
	table_end(out);
	g_ptr_array_unref(groups);
	g_hash_table_unref(index);
}

static void print_cpus(const struct run *run, struct output *out)
{
	bool narrowed = run->options->given & (OPT_PID | OPT_COMM);

	table_begin(out, "cpus", narrowed ? "CPUs, with all their threads (ms)" : "CPUs (ms)");
	table_show_all(out);
	for (unsigned int i = 0; i < run->model->cpus->len; i++) {
		const struct cpu *cpu = run->model->cpus->pdata[i];

		if (!cpu || !table_row(out))
			continue;
		put_int(out, "cpu", "CPU", cpu->id);
		put_times(out, &cpu->times, true);
	}
	table_end(out);
}

static void print(void *data, struct output *out)
{
	const struct run *run = data;
	GPtrArray *threads = g_ptr_array_new();

	for (unsigned int i = 0; i < run->model->threads->len; i++) {
		struct thread *thread = run->model->threads->pdata[i];

		if (run_selects(run, thread) && run_overlaps(run, thread->begin, thread->end))
			g_ptr_array_add(threads, thread);
	}
	g_ptr_array_sort(threads, by_thread_time);

	print_threads(run, threads, out);
	table_begin(out, "processes", "Processes (ms)");
	print_groups(run, threads, out, add_to_process);
	table_begin(out, "cgroups", g_hash_table_size(run->model->cgroups) ? "Cgroups (ms)" : NULL);
	print_groups(run, threads, out, add_to_cgroups);
	print_cpus(run, out);
	g_ptr_array_unref(threads);
}

const struct report time_report = {
	.name = "time",
	.check = check,
	.start = start,
	.print = print,
};
