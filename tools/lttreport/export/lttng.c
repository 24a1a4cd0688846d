// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport export --format lttng: the events that Trace Compass and
 * lttng-analyses know, as LTTng 2.0 spelt them, which is what both expect of a
 * tracer that is not LTTng.
 */
#include "arguments.h"
#include "ctf.h"
#include "disk.h"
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
	[EV_sched_waking] = { "sched_ttwu", "s:comm i:tid" },
	[EV_sched_wakeup] = { "sched_wakeup", "s:comm i:tid i:prio i:success i:target_cpu" },
	[EV_sched_wakeup_new] = { "sched_wakeup_new",
				  "s:comm i:tid i:prio i:success i:target_cpu" },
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

struct side {
	const char *comm;
	int tid;
};

/* One host's. */
struct export {
	const struct host *host;
	struct ctf *ctf;
	struct spool *spool;
	unsigned int ids[NR_EVENT_TYPES];
	GPtrArray *entries;	/* their classes' ids, which are not 0, by the syscall's index */
	GHashTable *prios;	/* less NORMAL_PRIO, by tid */
	GPtrArray *handlers;	/* by CPU: a bit each for an open handler and an open softirq */
	bool started;
	unsigned int any_cpu;	/* for the state dump, which has none */
};

static const struct shape *shape_of(const struct syscall *syscall)
{
	static GHashTable *by_name;

	if (!by_name) {
		by_name = g_hash_table_new(g_str_hash, g_str_equal);
		for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
			g_autofree char **names = g_strsplit(shapes[i].names, " ", 0);

			for (char **name = names; *name; name++)
				g_hash_table_insert(by_name, *name, (void *)&shapes[i]);
		}
	}
	return g_hash_table_lookup(by_name, syscall->name);
}

static bool has_shape(const struct syscall *syscall)
{
	return syscall && shape_of(syscall);
}

static void write_entry(struct export *export, const struct event *event,
			const struct arguments *arguments)
{
	const struct syscall *syscall = event_syscall(event);
	void **slot = array_slot(export->entries, syscall->index);
	const struct shape *shape = shape_of(syscall);
	const char *field = shape ? shape->fields : "";

	if (!*slot) {
		/* LTTng names a call after the kernel's function. */
		g_autofree char *name =
			g_strconcat(strcmp(syscall->abi, export->host->trace->abi) ? "compat_" : "",
				    "sys_", syscall->name,
				    strcmp(syscall->name, "sendfile") ? "" : "64", NULL);

		*slot = GUINT_TO_POINTER(ctf_declare(export->ctf, name, field));
	}
	ctf_event(export->ctf, event->cpu, event->time, GPOINTER_TO_UINT(*slot));
	for (int i = 0; shape && (field = strchr(field, ':')); i++, field++) {
		if (shape->sources[i] == ARG_FILENAME)
			ctf_string(export->ctf, arguments->filename);
		else
			ctf_number(export->ctf, arguments->values[shape->sources[i]]);
	}
}

static s64 prio_of(struct export *export, int tid)
{
	return (s64)NORMAL_PRIO +
	       GPOINTER_TO_INT(g_hash_table_lookup(export->prios, GINT_TO_POINTER(tid)));
}

static void learn_prio(struct export *export, const struct event *event, enum field tid,
		       enum field prio)
{
	unsigned int normal = NORMAL_PRIO - (export->host->trace->lttng ? REALTIME_PRIOS : 0);

	g_hash_table_insert(export->prios, GINT_TO_POINTER((int)event_int(event, tid)),
			    GINT_TO_POINTER((int)((u32)event_int(event, prio) - normal)));
}

static struct side side_of(struct export *export, int tid)
{
	const struct thread *thread = thread_find(export->host->model, tid);

	return (struct side){ thread ? thread->comm : "", tid };
}

static struct side side_in(const struct event *event, enum field comm, enum field tid)
{
	return (struct side){ event_string(event, comm), event_int(event, tid) };
}

/* Those readers have no notion of an unknown thread, so it passes for idle. */
static void put_side(struct export *export, struct side side)
{
	ctf_string(export->ctf, side.tid > 0 ? side.comm : "swapper");
	ctf_number(export->ctf, MAX(side.tid, 0));
	ctf_number(export->ctf, prio_of(export, MAX(side.tid, 0)) - REALTIME_PRIOS);
}

static void write_switch(struct export *export, unsigned int cpu, u64 time, struct side prev,
			 enum task_state state, struct side next)
{
	static const int states[] = {
		[TASK_ASLEEP] = 1, [TASK_STOPPED] = 4, [TASK_DEAD] = 64, [TASK_DEAD_IF_EXITING] = 1,
	};

	ctf_event(export->ctf, cpu, time, export->ids[EV_sched_switch]);
	put_side(export, prev);
	ctf_number(export->ctf, states[state]);
	put_side(export, next);
}

/* Nor of a packet's first thread, so a switch is made up wherever that matters. */
static void write_change(struct export *export, unsigned int cpu, u64 time, int from, int to)
{
	write_switch(export, cpu, time, side_of(export, from),
		     from > 0 ? TASK_ASLEEP : TASK_RUNNABLE, side_of(export, to));
}

static void start_window(struct export *export)
{
	const struct model *model = export->host->model;

	for (unsigned int i = 0; i < model->cpus->len; i++) {
		const struct cpu *cpu = model->cpus->pdata[i];

		if (cpu && cpu->current->tid > 0)
			write_change(export, i, model->from, 0, cpu->current->key);
	}
	export->started = true;
}

static void put_numbers(struct export *export, const struct event *event, enum field a,
			enum field b)
{
	ctf_number(export->ctf, event_int(event, a));
	ctf_number(export->ctf, event_int(event, b));
}

static void put_descriptor(struct export *export, const struct event *event)
{
	const char *path = event_string(event, F_filename);
	bool goes = spool_closed_by_exec(export->spool, event_int(event, F_fd), path);

	ctf_number(export->ctf, event_int(event, F_fd));
	ctf_number(export->ctf, event_int(event, F_flags) | (goes ? READERS_O_CLOEXEC : 0));
	ctf_string(export->ctf, path);
}

static void put_payload(struct export *export, const struct thread *thread,
			const struct event *event)
{
	enum { WAIT_CPU = 2, ZOMBIE = 4, WAIT = 5 };
	struct ctf *ctf = export->ctf;
	enum task_state state;

	switch (event->type) {
	case EV_kernel_arch_syscall_exit:
		ctf_number(ctf, event_int(event, F_ret));
		break;
	case EV_sched_wakeup:
	case EV_sched_wakeup_new:
		ctf_string(ctf, side_of(export, event_int(event, F_tid)).comm);
		ctf_number(ctf, event_int(event, F_tid));
		ctf_number(ctf, prio_of(export, event_int(event, F_tid)));
		ctf_number(ctf, true);
		ctf_number(ctf, event_int(event, F_target_cpu));
		break;
	case EV_sched_process_fork:
		ctf_string(ctf, thread->comm);
		put_numbers(export, event, F_parent_tid, F_parent_pid);
		ctf_string(ctf, event_string(event, F_comm));
		put_numbers(export, event, F_child_tid, F_child_pid);
		break;
	case EV_sched_process_exec:
		ctf_string(ctf, event_string(event, F_filename));
		put_numbers(export, event, F_tid, F_old_tid);
		break;
	case EV_sched_process_exit:
		put_side(export, side_in(event, F_comm, F_tid));
		break;
	case EV_irq_handler_entry:
		ctf_number(ctf, event_int(event, F_irq));
		ctf_string(ctf, event_string(event, F_name));
		break;
	case EV_irq_handler_exit:
		put_numbers(export, event, F_irq, F_ret);
		break;
	case EV_statedump_thread:
		state = event_task_state(event, F_state);
		put_numbers(export, event, F_tid, F_pid);
		ctf_number(ctf, event_int(event, F_ppid));
		ctf_string(ctf, event_string(event, F_comm));
		ctf_number(ctf, event_int(event, F_kernel_thread));
		ctf_number(ctf,
			   state == TASK_RUNNABLE ? WAIT_CPU : state == TASK_DEAD ? ZOMBIE : WAIT);
		break;
	case EV_statedump_fd:
	case EV_fs_fd_install:
		thread = thread ?: descriptors_owner(export->host->model, event);
		ctf_number(ctf,
			   event_int_or(event, F_pid, thread ? thread_pid(thread) : TID_UNKNOWN));
		put_descriptor(export, event);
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

static void follow_handlers(struct export *export, const struct event *event)
{
	enum { IN_HANDLER = 1, IN_SOFTIRQ = 2 };
	void **slot = array_slot(export->handlers, event->cpu);
	unsigned int open = GPOINTER_TO_UINT(*slot);

	if (event->type == EV_irq_handler_entry)
		open |= IN_HANDLER;
	else if (event->type == EV_irq_handler_exit)
		open &= ~IN_HANDLER;
	else if (event->type == EV_softirq_entry)
		open |= IN_SOFTIRQ;
	else if (event->type == EV_softirq_exit)
		open &= ~IN_SOFTIRQ;
	else if (event->type == EV_GAP_BEGIN)
		open = 0;
	*slot = GUINT_TO_POINTER(open);
}

/*
 * For LTTng 2.0, Trace Compass's critical path knows sched_waking only as sched_ttwu. If a trace
 * declares that event, it reads no other wake-up, so a new thread needs one too.
 *
 * It blames the CPU's current thread, unless a handler or a softirq is running. So a waking by
 * any other interrupt, such as the timer's, is left out, as is one by an unknown thread.
 */
static void write_waking(struct export *export, const struct thread *current,
			 const struct event *event)
{
	const int tid = event_int(event, F_tid);
	const bool by_thread = event_int_or(event, F_waker_tid, !is_interrupted(current));

	if (!export->host->trace->has[EV_sched_waking] ||
	    !(by_thread ? thread_is_real(current) : !!*array_slot(export->handlers, event->cpu)))
		return;
	ctf_event(export->ctf, event->cpu, event->time, export->ids[EV_sched_waking]);
	ctf_string(export->ctf, side_of(export, tid).comm);
	ctf_number(export->ctf, tid);
}

static void translate(struct export *export, struct thread *thread, const struct event *event)
{
	enum event_type type = event->type;

	switch (type) {
	case EV_GAP_BEGIN:
		if (thread->tid > 0)
			write_change(export, event->cpu, event->time, thread->key, 0);
		return;
	case EV_GAP_END:
		if (event->lost)
			ctf_lose(export->ctf, event->cpu, event->time, event->lost);
		write_change(export, event->cpu, event->time, 0, event->tid);
		return;
	case EV_ltt_filter:
		write_change(export, event->cpu, event->time, thread->key,
			     event_int(event, F_passes) ? event_int(event, F_tid) : 0);
		return;
	case EV_sched_switch:
		write_switch(export, event->cpu, event->time,
			     side_in(event, F_prev_comm, F_prev_tid),
			     event_task_state(event, F_prev_state),
			     side_in(event, F_next_comm, F_next_tid));
		return;
	case EV_sched_waking:
		write_waking(export, thread, event);
		return;
	case EV_sched_wakeup_new:
		write_waking(export, thread, event);
		break;
	case EV_kernel_arch_syscall_exit:
		if (!host_selects(export->host, thread))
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
	ctf_event(export->ctf, thread ? event->cpu : export->any_cpu, event->time,
		  export->ids[type]);
	put_payload(export, thread, event);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	bool entry = event->type == EV_kernel_arch_syscall_entry;
	struct arguments arguments = { 0 };
	struct export *export = data;

	if (entry && has_shape(event_syscall(event)))
		spool_next(export->spool, &arguments);
	if (event->type == EV_GAP_BEGIN)
		export->any_cpu = MIN(export->any_cpu, event->cpu);
	if (event->type == EV_sched_switch) {
		learn_prio(export, event, F_prev_tid, F_prev_prio);
		learn_prio(export, event, F_next_tid, F_next_prio);
	}
	if (!export->started && event->time >= export->host->model->from)
		start_window(export);
	if (!host_overlaps(export->host, event->time, event->time))
		return;
	if (event->cpu != CPU_NONE)
		follow_handlers(export, event);
	if (!entry)
		translate(export, thread, event);
	else if (event_syscall(event) && host_selects(export->host, thread))
		write_entry(export, event, &arguments);
}

static void describe_trace(struct export *export)
{
	const struct trace *trace = export->host->trace;

	ctf_env(export->ctf, "domain", "kernel");
	ctf_env(export->ctf, "tracer_name", "ltt-export");
	ctf_env_int(export->ctf, "tracer_major", 2);
	ctf_env_int(export->ctf, "tracer_minor", 0);
	ctf_env_int(export->ctf, "tracer_patchlevel", 0);
	ctf_env(export->ctf, "sysname", "Linux");
	ctf_env(export->ctf, "hostname", trace_env(trace, "hostname"));
	ctf_env(export->ctf, "kernel_release", trace_env(trace, "kernel_release"));
	ctf_env(export->ctf, "machine", trace->machine);
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		if (classes[type].name && (type != EV_sched_waking || trace->has[type]))
			export->ids[type] = ctf_declare(export->ctf, classes[type].name,
						       classes[type].fields);
}

static void check(const struct host *host)
{
	if (host->trace->dialect == DIALECT_LTTNG)
		die("%s is in LTTng's form already", host->trace->path);
	host_require(host, "export", host->model->sees_switches ? NULL : "sched_switch");
	host_want(host, "calls or their arguments are missing", EV_kernel_arch_syscall_entry,
		  EV_kernel_arch_syscall_exit, EV_fs_open, EV_fs_close, EV_fs_read, EV_fs_write,
		  EV_OTHER);
	host_want_available(host, "calls or their arguments are missing", EV_fs_dup,
			    EV_fs_sendfile, EV_fs_splice, EV_net_socket, EV_net_connect,
			    EV_net_send, EV_net_recv, EV_OTHER);
	host_want_available(host, "the export lacks that too", EV_sched_wakeup, EV_sched_wakeup_new,
			    EV_sched_process_exec, EV_sched_process_exit, EV_irq_handler_entry,
			    EV_irq_handler_exit, EV_softirq_raise, EV_softirq_entry,
			    EV_softirq_exit, EV_OTHER);
	host_want(host, "Trace Compass may blame the wrong thread for a wake-up", EV_sched_waking,
		  EV_OTHER);
	host_want_paths(host);
}

/* Several hosts are laid out as by lttng-relayd. A name from a trace must not lead elsewhere. */
static char *directory_of(const struct host *host)
{
	g_autofree char *safe = g_uri_escape_string(host->trace->host, "#", false);
	g_autofree char *name = *safe == '.' ? g_strconcat("%2E", safe + 1, NULL) : g_strdup(safe);

	/* lttng-analyses looks for the tracer's version only under "kernel". */
	return g_build_filename(host->options->output, host->fleet->several ? name : "", "kernel",
				NULL);
}

static void start(struct export *export, const struct host *host)
{
	static const struct observer observer = { .event = on_event };
	g_autofree char *directory = directory_of(host);

	*export = (struct export){
		.host = host,
		.ctf = ctf_create(directory, host->model->from),
		.spool = spool_gather(host->trace, has_shape),
		.entries = g_ptr_array_new(),
		.prios = g_hash_table_new(NULL, NULL),
		.handlers = g_ptr_array_new(),
		.any_cpu = CPU_NONE,
	};
	describe_trace(export);
	model_watch(host->model, &observer, export);
}

void lttng_main(const struct options *options)
{
	struct fleet *fleet = fleet_open(options, NEEDS_DEAD | NEEDS_OUTSIDE);
	struct export *exports = g_new(struct export, fleet->nr_hosts);

	for_each_host(host, fleet)
		check(host);
	directory_create(options->output);
	for (unsigned int i = 0; i < fleet->nr_hosts; i++)
		start(&exports[i], &fleet->hosts[i]);
	fleet_read(fleet);
	fleet_warn(fleet, 0);
	for (unsigned int i = 0; i < fleet->nr_hosts; i++) {
		ctf_close(exports[i].ctf, fleet->hosts[i].model->to, fleet->extent.epoch);
		spool_free(exports[i].spool);
	}
}
