// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport export --format lttng: the events that Trace Compass and
 * lttng-analyses know, as LTTng 2.0 spelt them, which is what both expect of a
 * tracer that is not LTTng.
 */
#include "arguments.h"
#include "ctf.h"
#include "export.h"
#include "model/descriptors.h"

#define NORMAL_PRIO	120
/* LTTng 2.0 takes this off a priority in a switch, but not in a wake-up. */
#define REALTIME_PRIOS	100
#define READERS_O_CLOEXEC	02000000

#define ARG_FILENAME	NR_ARGUMENTS

/* The calls whose arguments those readers use, with the source of each field. */
static const struct shape {
	const char *names, *fields;
	int sources[3];
} shapes[] = {
	{ "open openat", "s:filename i:flags", { ARG_FILENAME, ARG_FLAGS } },
	{ "read write pread64 pwrite64", "i:fd l:count", { ARG_FD, ARG_COUNT } },
	{ "readv writev preadv pwritev", "i:fd l:vlen", { ARG_FD, ARG_OTHER_FD } },
	{ "recvfrom", "i:fd l:size", { ARG_FD, ARG_COUNT } },
	{ "sendto", "i:fd l:len", { ARG_FD, ARG_COUNT } },
	{ "close recvmsg sendmsg connect fsync fdatasync", "i:fd", { ARG_FD } },
	{ "sync_file_range", "i:fd l:nbytes", { ARG_FD, ARG_COUNT } },
	{ "dup", "i:fildes", { ARG_FD } },
	{ "dup2 dup3", "i:oldfd i:newfd i:flags", { ARG_FD, ARG_OTHER_FD, ARG_FLAGS } },
	{ "fcntl", "i:fd i:cmd", { ARG_FD, ARG_COMMAND } },
	{ "socket", "i:family", { ARG_COMMAND } },
	{ "splice", "i:fd_in i:fd_out l:len", { ARG_FD, ARG_OTHER_FD, ARG_COUNT } },
	{ "sendfile sendfile64", "i:in_fd i:out_fd l:count", { ARG_FD, ARG_OTHER_FD, ARG_COUNT } },
};

static const struct {
	const char *name, *fields;
} classes[NR_EVENT_TYPES] = {
	[EV_kernel_arch_syscall_exit] = { "exit_syscall", "l:ret" },
	[EV_sched_switch] = { "sched_switch",
		"s:prev_comm i:prev_tid i:prev_prio l:prev_state s:next_comm i:next_tid i:next_prio" },
	[EV_sched_wakeup] = { "sched_wakeup", "s:comm i:tid i:prio i:success i:target_cpu" },
	[EV_sched_wakeup_new] = { "sched_wakeup_new", "s:comm i:tid i:prio i:success i:target_cpu" },
	[EV_sched_process_fork] = { "sched_process_fork",
		"s:parent_comm i:parent_tid i:parent_pid s:child_comm i:child_tid i:child_pid" },
	[EV_sched_process_exec] = { "sched_process_exec", "s:filename i:tid i:old_tid" },
	[EV_sched_process_exit] = { "sched_process_exit", "s:comm i:tid i:prio" },
	[EV_irq_handler_entry] = { "irq_handler_entry", "i:irq s:name" },
	[EV_irq_handler_exit] = { "irq_handler_exit", "i:irq i:ret" },
	[EV_softirq_raise] = { "softirq_raise", "i:vec" },
	[EV_softirq_entry] = { "softirq_entry", "i:vec" },
	[EV_softirq_exit] = { "softirq_exit", "i:vec" },
	[EV_statedump_thread] = { "lttng_statedump_process_state",
		"i:tid i:pid i:ppid s:name i:type i:status" },
	[EV_statedump_fd] = { "lttng_statedump_file_descriptor", "i:pid i:fd i:flags s:filename" },
};

struct entry_class {
	const struct shape *shape;
	bool declared;
	unsigned int id;
};

struct side {
	const char *comm;
	int tid;
};

static struct {
	struct run run;
	struct ctf *ctf;
	struct spool *spool;
	unsigned int ids[NR_EVENT_TYPES];
	GPtrArray *entries;	/* by the syscall's index */
	GHashTable *prios;	/* less NORMAL_PRIO, by tid */
	bool started;
	unsigned int any_cpu;	/* for the state dump, which has none */
} export;

static struct entry_class *entry_class_of(const struct syscall *syscall)
{
	void **slot = array_slot(export.entries, syscall->index);
	struct entry_class *class = *slot;

	if (class)
		return class;
	class = g_new0(struct entry_class, 1);
	for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
		char **names = g_strsplit(shapes[i].names, " ", 0);

		if (g_strv_contains((const char **)names, syscall->name))
			class->shape = &shapes[i];
		g_strfreev(names);
	}
	*slot = class;
	return class;
}

static bool has_shape(const struct syscall *syscall)
{
	return syscall && entry_class_of(syscall)->shape;
}

static void write_entry(const struct event *event, const struct arguments *arguments)
{
	const struct syscall *syscall = event_syscall(event);
	struct entry_class *class = entry_class_of(syscall);
	const char *field = class->shape ? class->shape->fields : "";
	char *name;

	if (!class->declared) {
		/* LTTng names a call after the kernel's function. */
		name = g_strconcat(strcmp(syscall->abi, export.run.trace->abi) ? "compat_" : "",
				   "sys_", syscall->name,
				   strcmp(syscall->name, "sendfile") ? "" : "64", NULL);
		class->id = ctf_declare(export.ctf, name, field);
		class->declared = true;
		g_free(name);
	}
	ctf_event(export.ctf, event->cpu, event->time, class->id);
	for (int i = 0; class->shape && (field = strchr(field, ':')); i++, field++) {
		if (class->shape->sources[i] == ARG_FILENAME)
			ctf_string(export.ctf, arguments->filename);
		else
			ctf_number(export.ctf, arguments->values[class->shape->sources[i]]);
	}
}

static int prio_of(int tid)
{
	return NORMAL_PRIO + GPOINTER_TO_INT(g_hash_table_lookup(export.prios, GINT_TO_POINTER(tid)));
}

static void learn_prio(const struct event *event, enum field tid, enum field prio)
{
	g_hash_table_insert(export.prios, GINT_TO_POINTER(event_int(event, tid)),
			    GINT_TO_POINTER(event_int(event, prio) - NORMAL_PRIO));
}

static struct side side_of(int tid)
{
	const struct thread *thread = thread_find(export.run.model, tid);

	return (struct side){ thread ? thread->comm : "", tid };
}

/* Those readers have no notion of an unknown thread, so it passes for idle. */
static void put_side(struct side side)
{
	ctf_string(export.ctf, side.tid > 0 ? side.comm : "swapper");
	ctf_number(export.ctf, MAX(side.tid, 0));
	ctf_number(export.ctf, prio_of(MAX(side.tid, 0)) - REALTIME_PRIOS);
}

static void write_switch(unsigned int cpu, u64 time, struct side prev, enum task_state state,
			 struct side next)
{
	static const int states[] = { [TASK_ASLEEP] = 1, [TASK_STOPPED] = 4, [TASK_DEAD] = 64 };

	ctf_event(export.ctf, cpu, time, export.ids[EV_sched_switch]);
	put_side(prev);
	ctf_number(export.ctf, states[state]);
	put_side(next);
}

/* Nor of a packet's first thread, so a switch is made up wherever that matters. */
static void write_change(unsigned int cpu, u64 time, int from, int to)
{
	write_switch(cpu, time, side_of(from), from > 0 ? TASK_ASLEEP : TASK_RUNNABLE, side_of(to));
}

static void start_window(void)
{
	const struct model *model = export.run.model;

	for (unsigned int i = 0; i < model->cpus->len; i++) {
		const struct cpu *cpu = model->cpus->pdata[i];

		if (cpu && cpu->current->tid > 0)
			write_change(i, model->from, 0, cpu->current->key);
	}
	export.started = true;
}

static void put_numbers(const struct event *event, enum field a, enum field b)
{
	ctf_number(export.ctf, event_int(event, a));
	ctf_number(export.ctf, event_int(event, b));
}

static void put_descriptor(const struct event *event)
{
	const char *path = event_string(event, F_filename);
	bool goes = spool_closed_by_exec(export.spool, event_int(event, F_fd), path);

	ctf_number(export.ctf, event_int(event, F_fd));
	ctf_number(export.ctf, event_int(event, F_flags) | (goes ? READERS_O_CLOEXEC : 0));
	ctf_string(export.ctf, path);
}

static void put_payload(const struct thread *thread, const struct event *event)
{
	enum { WAIT_CPU = 2, ZOMBIE = 4, WAIT = 5 };
	struct ctf *ctf = export.ctf;
	enum task_state state;

	switch (event->type) {
	case EV_kernel_arch_syscall_exit:
		ctf_number(ctf, event_int(event, F_ret));
		break;
	case EV_sched_wakeup:
	case EV_sched_wakeup_new:
		ctf_string(ctf, side_of(event_int(event, F_tid)).comm);
		ctf_number(ctf, event_int(event, F_tid));
		ctf_number(ctf, prio_of(event_int(event, F_tid)));
		ctf_number(ctf, true);
		ctf_number(ctf, event_int(event, F_target_cpu));
		break;
	case EV_sched_process_fork:
		ctf_string(ctf, thread->comm);
		put_numbers(event, F_parent_tid, F_parent_pid);
		ctf_string(ctf, event_string(event, F_comm));
		put_numbers(event, F_child_tid, F_child_pid);
		break;
	case EV_sched_process_exec:
		ctf_string(ctf, event_string(event, F_filename));
		put_numbers(event, F_tid, F_old_tid);
		break;
	case EV_sched_process_exit:
		put_side((struct side){ event_string(event, F_comm), event_int(event, F_tid) });
		break;
	case EV_irq_handler_entry:
		ctf_number(ctf, event_int(event, F_irq));
		ctf_string(ctf, event_string(event, F_name));
		break;
	case EV_irq_handler_exit:
		put_numbers(event, F_irq, F_ret);
		break;
	case EV_statedump_thread:
		state = event_task_state(event, F_state);
		put_numbers(event, F_tid, F_pid);
		ctf_number(ctf, event_int(event, F_ppid));
		ctf_string(ctf, event_string(event, F_comm));
		ctf_number(ctf, event_int(event, F_kernel_thread));
		ctf_number(ctf, state == TASK_RUNNABLE ? WAIT_CPU : state == TASK_DEAD ? ZOMBIE : WAIT);
		break;
	case EV_statedump_fd:
	case EV_fs_fd_install:
		ctf_number(ctf, thread ? thread_pid(thread) : event_int(event, F_pid));
		put_descriptor(event);
		break;
	default:
		ctf_number(ctf, event_int(event, F_vec));
	}
}

/* Those readers follow opens and dups; of a pipe or an eventfd they must be told. */
static bool needs_telling(const struct thread *thread)
{
	return thread_pid(thread) > 0 && !(thread->call.active && has_shape(thread->call.syscall));
}

static void translate(struct thread *thread, const struct event *event)
{
	enum event_type type = event->type;

	switch (type) {
	case EV_GAP_BEGIN:
		if (thread->tid > 0)
			write_change(event->cpu, event->time, thread->key, 0);
		return;
	case EV_GAP_END:
		if (event->lost)
			ctf_lose(export.ctf, event->cpu, event->time, event->lost);
		write_change(event->cpu, event->time, 0, event->tid);
		return;
	case EV_ltt_filter:
		write_change(event->cpu, event->time, thread->key,
			     event_int(event, F_passes) ? event_int(event, F_tid) : 0);
		return;
	case EV_sched_switch:
		write_switch(event->cpu, event->time,
			     (struct side){ event_string(event, F_prev_comm), event_int(event, F_prev_tid) },
			     event_task_state(event, F_prev_state),
			     (struct side){ event_string(event, F_next_comm), event_int(event, F_next_tid) });
		return;
	case EV_kernel_arch_syscall_exit:
		if (!run_selects(&export.run, thread))
			return;
		break;
	case EV_fs_fd_install:
		type = needs_telling(thread) ? EV_statedump_fd : EV_OTHER;
		break;
	default:
		break;
	}
	if (!classes[type].name)
		return;
	ctf_event(export.ctf, thread ? event->cpu : export.any_cpu, event->time, export.ids[type]);
	put_payload(thread, event);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	bool entry = event->type == EV_kernel_arch_syscall_entry;
	struct arguments arguments = { 0 };

	if (entry && has_shape(event_syscall(event)))
		spool_next(export.spool, &arguments);
	if (event->type == EV_GAP_BEGIN)
		export.any_cpu = MIN(export.any_cpu, event->cpu);
	if (event->type == EV_sched_switch) {
		learn_prio(event, F_prev_tid, F_prev_prio);
		learn_prio(event, F_next_tid, F_next_prio);
	}
	if (!export.started && event->time >= export.run.model->from)
		start_window();
	if (!run_overlaps(&export.run, event->time, event->time))
		return;
	if (!entry)
		translate(thread, event);
	else if (event_syscall(event) && run_selects(&export.run, thread))
		write_entry(event, &arguments);
}

static void describe_trace(const struct trace *trace)
{
	ctf_env(export.ctf, "domain", "kernel");
	ctf_env(export.ctf, "tracer_name", "ltt-export");
	ctf_env_int(export.ctf, "tracer_major", 2);
	ctf_env_int(export.ctf, "tracer_minor", 0);
	ctf_env_int(export.ctf, "tracer_patchlevel", 0);
	ctf_env(export.ctf, "sysname", "Linux");
	ctf_env(export.ctf, "hostname", trace_env(trace, "hostname"));
	ctf_env(export.ctf, "kernel_release", trace_env(trace, "kernel_release"));
	ctf_env(export.ctf, "machine", trace->machine);
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		if (classes[type].name)
			export.ids[type] = ctf_declare(export.ctf, classes[type].name,
						       classes[type].fields);
}

void lttng_main(const struct options *options)
{
	static const struct observer observer = { .event = on_event };
	/* lttng-analyses looks for the tracer's version only under this name. */
	char *directory = g_build_filename(options->output, "kernel", NULL);
	struct run *run = &export.run;

	run_open(run, options, false);
	if (run->trace->lttng)
		die("%s is in LTTng's form already", options->directory);
	run_require(run, "export", run->model->sees_switches ? NULL : "sched_switch");
	run_want(run, "calls or their arguments are missing", EV_kernel_arch_syscall_entry,
		 EV_kernel_arch_syscall_exit, EV_fs_open, EV_fs_close, EV_fs_read, EV_fs_write,
		 EV_OTHER);
	run_warn(run, 0);

	directory_create(options->output);
	export.ctf = ctf_create(directory, run->model->from);
	export.entries = g_ptr_array_new();
	export.prios = g_hash_table_new(NULL, NULL);
	export.any_cpu = CPU_NONE;
	describe_trace(run->trace);
	export.spool = spool_gather(run->trace, has_shape);
	model_watch(run->model, &observer, NULL);
	run_read(run);
	ctf_close(export.ctf, run->model->to, run->trace->epoch);
	spool_free(export.spool);
	g_free(directory);
}
