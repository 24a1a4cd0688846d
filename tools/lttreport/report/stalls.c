// SPDX-License-Identifier: GPL-2.0
/* lttreport stalls: the slowest calls, and those that never came back. */
#include "call_set.h"
#include "deadlocks.h"
#include "loops.h"
#include "model/access.h"
#include "model/descriptors.h"
#include "report.h"
#include "signature.h"
#include "stalls.h"

#define DEFAULT_COUNT	20
#define SHORT_COUNT	5

/* The calls with which a program asks to wait, for a time or for work. */
#define DELIBERATE	"nanosleep,clock_nanosleep*,restart_syscall,pause,*sigsuspend,"		\
			"rt_sigtimedwait*,wait*,poll,ppoll*,*select*,epoll_*wait*,accept*,"	\
			"io_*getevents*"

#define FUTEX_COMMAND		0x7f
#define FUTEX_WAIT_BITSET	9
#define FUTEX_CONTENDED		2

/* What is known of the call that a thread is in. */
struct watch {
	GString *file;
	struct file *argument;
	const struct syscall *argument_of;
	struct waker last;	/* of the sleep that is ending */
	struct waker waker;	/* of the longest one */
	u64 longest;
};

/* The longest of some calls. */
struct ranking {
	GPtrArray *stalls;
	unsigned int limit;
	u64 threshold;		/* a call this fast cannot be among them */
};

/* What a CPU is serving; both are interned. */
struct interrupt {
	const char *handler, *softirq;
	bool hard;
};

struct stalls {
	struct host *host;
	struct access_decoder *decoder;
	GPtrArray *watches;	/* by the thread's serial */
	GArray *interrupts;	/* by CPU */
	const struct call_set *deliberate;
	struct locks *locks;
	struct deadlocks *deadlocks;
	struct loops *loops;
	struct ranking slowest, waits, blocked;
	const struct stall_listener *listener;	/* or NULL */
	void *listener_data;
};

static const char *check(const struct host *host)
{
	if (!host->model->sees_calls || !host->model->sees_switches)
		return "kernel_arch_syscall_entry, kernel_arch_syscall_exit and sched_switch";
	host_want(host, "wakers are unknown", EV_sched_waking, EV_OTHER);
	host_want(host, "blocked time is unknown", EV_sched_wakeup, EV_OTHER);
	host_want_selected(host, "some files are missing", EV_fs_open, EV_fs_fd_install,
			   EV_fs_read, EV_fs_write, EV_OTHER);
	host_want_available(host, "time in faults is unknown", EV_kernel_page_fault_entry,
			    EV_kernel_page_fault_exit, EV_OTHER);
	host_want_available(host, "some wakers are known only as 'interrupt'", EV_kernel_irq_entry,
			    EV_kernel_irq_exit, EV_irq_handler_entry, EV_softirq_entry, EV_OTHER);
	host_want_arguments(host);
	return NULL;
}

static inline struct watch *watch_of(struct stalls *stalls, const struct thread *thread)
{
	void **slot = array_slot(stalls->watches, thread->serial);
	struct watch *watch = *slot;

	if (!watch) {
		watch = g_new0(struct watch, 1);
		watch->file = g_string_new(NULL);
		watch->last.tid = TID_UNKNOWN;
		watch->waker.tid = TID_UNKNOWN;
		*slot = watch;
	}
	return watch;
}

static struct interrupt *interrupt_of(struct stalls *stalls, unsigned int cpu)
{
	if (cpu >= stalls->interrupts->len)
		g_array_set_size(stalls->interrupts, cpu + 1);
	return &g_array_index(stalls->interrupts, struct interrupt, cpu);
}

static void on_access(void *data, const struct access *access)
{
	const struct call *call = &access->thread->call;

	/* An exec is known by its program, and not by the loader that it opens last. */
	if (call->active &&
	    !(access->kind == ACCESS_LOAD && watch_of(data, access->thread)->file->len))
		text_set(watch_of(data, access->thread)->file, access->name);
}

/* For a trace that does not describe its calls. */
static bool is_known_to_take_fd(const struct syscall *syscall)
{
	static const char *const names[] = {
		"read", "readv", "pread64", "preadv", "preadv2", "write", "writev", "pwrite64",
		"pwritev", "pwritev2", "recvfrom", "recvmsg", "recvmmsg", "sendto", "sendmsg",
		"sendmmsg", "accept", "accept4", "connect", "fsync", "fdatasync", "syncfs",
		"flock", "fcntl", "ioctl", "getdents64", "fallocate", "sendfile", "splice",
		"send", "recv", "recvmmsg_time64", "fcntl64", "sendfile64", NULL
	};

	return g_strv_contains(names, syscall->name);
}

/* A file's event comes when the call is done, so a blocked one has only a register. */
static void note_first_argument(struct stalls *stalls, const struct thread *thread,
				const struct syscall *syscall, const struct event *event)
{
	const struct signature *signature;
	int fd = event_int_or(event, F_arg0, -1);
	struct watch *watch;

	if (!thread || !thread_is_real(thread) || !syscall || fd < 0)
		return;
	signature = signature_of(stalls->host->model, syscall);
	if (signature ? signature->parameters[0].style != STYLE_FD : !is_known_to_take_fd(syscall))
		return;
	watch = watch_of(stalls, thread);
	file_put(watch->argument);
	watch->argument = file_ref(fd_file(thread, fd));
	watch->argument_of = syscall;
}

static const char *file_of(const struct thread *thread, const struct watch *watch)
{
	if (watch->file->len)
		return watch->file->str;
	if (watch->argument && watch->argument_of == thread->call.syscall)
		return file_name(watch->argument);
	return NULL;
}

static void waking(struct stalls *stalls, const struct thread *current, const struct event *event)
{
	const struct thread *thread = thread_find(stalls->host->model, event_int(event, F_tid));
	const struct interrupt *interrupt = interrupt_of(stalls, event->cpu);
	bool interrupted = interrupt->hard || interrupt->handler || interrupt->softirq;
	struct waker outside_call, *waker;

	if (!thread || (!thread->call.active && !stalls->listener))
		return;
	waker = thread->call.active ? &watch_of(stalls, thread)->last : &outside_call;
	waker->tid = event_int_or(event, F_waker_tid, interrupted ? 0 : current->tid);
	if (waker->tid)
		g_strlcpy(waker->name, current->comm, sizeof(waker->name));
	else if (interrupt->handler && *interrupt->handler)
		snprintf(waker->name, sizeof(waker->name), "irq %s", interrupt->handler);
	else if (interrupt->softirq && !interrupt->hard &&
		 state_is_measured(stalls->host->model, STATE_IRQ))
		snprintf(waker->name, sizeof(waker->name), "softirq %s", interrupt->softirq);
	else
		g_strlcpy(waker->name, "interrupt", sizeof(waker->name));
	if (stalls->listener)
		stalls->listener->waking(stalls->listener_data, current, thread, waker);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct stalls *stalls = data;

	switch (event->type) {
	case EV_kernel_irq_entry:
	case EV_kernel_irq_exit:
		interrupt_of(stalls, event->cpu)->hard = event->type == EV_kernel_irq_entry;
		break;
	case EV_irq_handler_entry:
		interrupt_of(stalls, event->cpu)->handler =
			g_intern_string(event_string(event, F_name));
		break;
	case EV_irq_handler_exit:
		interrupt_of(stalls, event->cpu)->handler = NULL;
		break;
	case EV_softirq_entry:
		interrupt_of(stalls, event->cpu)->softirq =
			g_intern_string(event_label(event, F_vec) ?: "");
		break;
	case EV_softirq_exit:
		interrupt_of(stalls, event->cpu)->softirq = NULL;
		break;
	case EV_GAP_BEGIN:
		*interrupt_of(stalls, event->cpu) = (struct interrupt){ 0 };
		break;
	case EV_sched_waking:
		waking(stalls, thread, event);
		break;
	case EV_syscall_args:
	case EV_syscall_registers:
		note_first_argument(stalls, thread, thread->call.syscall, event);
		break;
	case EV_statedump_thread:
		note_first_argument(stalls,
				    thread_find(stalls->host->model, event_int(event, F_tid)),
				    event_syscall(event), event);
		break;
	default:
		access_decode(stalls->decoder, thread, event);
	}
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	struct watch *watch;

	if (state != STATE_BLOCKED || !thread->call.active)
		return;
	watch = watch_of(data, thread);
	if (to - from > watch->longest) {
		watch->longest = to - from;
		watch->waker = watch->last;
	}
	watch->last.tid = TID_UNKNOWN;
}

static u64 elapsed(const struct call *call)
{
	return call->end - call->begin;
}

static int by_elapsed(const void *a, const void *b)
{
	const struct stall *x = *(struct stall *const *)a, *y = *(struct stall *const *)b;

	return compare(x->deliberate, y->deliberate) ?:
	       compare(elapsed(&y->call), elapsed(&x->call)) ?: compare(x->tid, y->tid);
}

void stall_free(void *stall)
{
	g_free(((struct stall *)stall)->file);
	g_free(((struct stall *)stall)->waits_on);
	g_free(stall);
}

/* Condition variables, semaphores and joins use FUTEX_WAIT_BITSET, and locks as a rule do not. */
static bool is_deliberate(const struct stalls *stalls, const struct call *call,
			  const struct lock_wait *lock)
{
	/* Even such a call is slow if it spent its time running, or waiting for a CPU. */
	if (call->times.on_cpu + call->times.in[STATE_RUNNABLE] > elapsed(call) / 2)
		return false;
	if (lock)
		return lock->kind == LOCK_JOIN;
	if (g_str_has_prefix(call->syscall->name, "futex"))
		return call->nr_registers < MAX_REGISTERS ||
		       ((call->registers[1] & FUTEX_COMMAND) == FUTEX_WAIT_BITSET &&
			(u32)call->registers[2] != FUTEX_CONTENDED);
	return call_set_has(stalls->deliberate, call->syscall->name);
}

static void rank(struct ranking *ranking, struct stall *stall)
{
	GPtrArray *list = ranking->stalls;

	g_ptr_array_add(list, stall);
	if (!ranking->limit || list->len / 2 < ranking->limit)
		return;
	g_ptr_array_sort(list, by_elapsed);
	g_ptr_array_set_size(list, ranking->limit);
	ranking->threshold = elapsed(&((struct stall *)list->pdata[ranking->limit - 1])->call);
}

static void keep(struct stalls *stalls, const struct thread *thread, const struct watch *watch)
{
	const struct call *call = &thread->call;
	const bool blocked = call->outcome == CALL_PENDING && call->blocked;
	struct ranking *ranking = &stalls->blocked;
	struct stall stall, *kept;
	struct lock_wait lock;
	bool locked, deliberate;

	/* Most calls are fast, and never sleep. */
	if (!blocked && elapsed(call) <= (call->times.on_cpu < elapsed(call) ?
		MIN(stalls->slowest.threshold, stalls->waits.threshold) :
		stalls->slowest.threshold))
		return;
	locked = locks_wait_of(stalls->locks, thread, &lock);
	deliberate = is_deliberate(stalls, call, locked ? &lock : NULL);
	if (!blocked)
		ranking = deliberate ? &stalls->waits : &stalls->slowest;
	if (!blocked && elapsed(call) <= ranking->threshold)
		return;

	stall = (struct stall){
		.host = stalls->host,
		.tid = thread->tid,
		.pid = thread_pid(thread),
		.call = *call,
		.file = g_strdup(file_of(thread, watch)),
		.waker = watch->waker,
		.deliberate = deliberate,
		.lock_since = locked ? lock.since : 0,
		.deliberate_without_lock = locked ? is_deliberate(stalls, call, NULL) : deliberate,
	};
	memcpy(stall.comm, thread->comm, COMM_SIZE);
	if (blocked) {
		stall.waits_on =
			g_strdup(deadlocks_wait_of(stalls->deadlocks, thread, &stall.inferred));
	} else if (locked) {
		GString *text = g_string_new(NULL);

		lock_describe(text, &lock);
		stall.waits_on = g_string_free(text, false);
		stall.inferred = lock.inferred;
	}
	kept = g_memdup2(&stall, sizeof(stall));
	if (stalls->listener)
		stalls->listener->call(stalls->listener_data, thread, kept);
	else
		rank(ranking, kept);
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct stalls *stalls = data;
	struct watch *watch;

	if (!thread_is_real(thread))
		return;
	watch = watch_of(stalls, thread);
	if (call->syscall && call->outcome != CALL_CUT && host_selects(stalls->host, thread) &&
	    host_overlaps(stalls->host, call->begin, call->end))
		keep(stalls, thread, watch);
	loops_call(stalls->loops, thread, call, file_of(thread, watch));
	text_clear(watch->file);
	/* The dump ends a call that was lost from sight, to begin the one it shows. */
	if (call->outcome != CALL_CUT || thread->cpu)
		g_clear_pointer(&watch->argument, file_put);
	watch->last.tid = TID_UNKNOWN;
	watch->waker.tid = TID_UNKNOWN;
	watch->longest = 0;
}

static void on_gone(void *data, struct thread *thread)
{
	struct stalls *stalls = data;
	struct watch *watch = g_steal_pointer(array_slot(stalls->watches, thread->serial));

	if (!watch)
		return;
	g_string_free(watch->file, true);
	file_put(watch->argument);
	g_free(watch);
}

static struct ranking ranking_new(unsigned int limit)
{
	return (struct ranking){ g_ptr_array_new_with_free_func(stall_free), limit, 0 };
}

static void *start(struct host *host)
{
	static const struct observer observer = { on_event, on_span, on_call, on_gone };
	struct stalls *stalls = g_new0(struct stalls, 1);

	stalls->host = host;
	stalls->decoder = access_decoder_new(host->model, on_access, stalls);
	stalls->watches = g_ptr_array_new();
	stalls->interrupts = g_array_new(false, true, sizeof(struct interrupt));
	stalls->deliberate = call_set_parse(DELIBERATE);
	stalls->slowest = ranking_new(options_top(host->options, DEFAULT_COUNT));
	stalls->waits = ranking_new(options_top(host->options, SHORT_COUNT));
	stalls->blocked = ranking_new(0);
	/* This comes first, since a call's lock is forgotten when it ends. */
	model_watch(host->model, &observer, stalls);
	stalls->locks = locks_new(host);
	stalls->deadlocks = deadlocks_watch(host, stalls->locks);
	locks_watch(stalls->locks);
	stalls->loops = loops_watch(host, stalls->waits.limit);
	return stalls;
}

void stalls_listen(void *part, const struct stall_listener *listener, void *data)
{
	struct stalls *stalls = part;

	stalls->listener = listener;
	stalls->listener_data = data;
}

static void put_ending(struct output *out, const struct stall *stall)
{
	const struct waker *waker = &stall->waker;
	int error = call_error(&stall->call);
	char text[sizeof(waker->name) + 16];

	if (stall->call.outcome == CALL_RETURNED)
		put_int(out, "ret", NULL, stall->call.ret);
	else
		put_none(out, "ret", NULL);
	put_text(out, "error", "ERROR",
		 error ? machine_error(stall->host->model->machine, error) : NULL);
	put_id(out, "waker_tid", NULL, waker->tid ?: TID_UNKNOWN);
	put_text(out, "waker", NULL, waker->tid == TID_UNKNOWN ? NULL : waker->name);
	snprintf(text, sizeof(text), waker->tid ? "%s %d" : "%s", waker->name, waker->tid);
	put_text(out, NULL, "WOKEN BY", waker->tid == TID_UNKNOWN ? NULL : text);
}

/* Takes over @list. */
static void print_list(struct output *out, GPtrArray *list, unsigned int limit, bool ended)
{
	g_ptr_array_sort(list, by_elapsed);
	for (unsigned int i = 0; i < MIN(list->len, limit ?: G_MAXUINT); i++) {
		const struct stall *stall = list->pdata[i];
		const struct model *model = stall->host->model;
		const struct call *call = &stall->call;

		if (!table_row(out))
			continue;
		put_host(out, stall->host);
		put_time(out, "begin_ns", NULL, call->begin);
		put_bool(out, "entry_seen", NULL, call->entered);
		if (call->entered)
			put_time(out, NULL, "START", call->begin);
		else
			put_none(out, NULL, "START");
		put_id(out, "tid", "TID", stall->tid);
		put_id(out, "pid", NULL, stall->pid);
		put_text(out, "comm", "COMM", stall->comm);
		put_text(out, "name", "SYSCALL", call->syscall->name);
		put_duration(out, "elapsed_ns", "ELAPSED", elapsed(call));
		put_duration(out, "on_cpu_ns", "ON CPU", call->times.on_cpu);
		put_duration(known_if(out, state_is_measured(model, STATE_FAULT)),
			     "fault_ns", "IN FAULTS", call->times.in[STATE_FAULT]);
		put_duration(out, "runnable_ns", "RUNNABLE", call->times.in[STATE_RUNNABLE]);
		put_duration(known_if(out, state_is_measured(model, STATE_BLOCKED)),
			     "blocked_ns", "BLOCKED", call->times.in[STATE_BLOCKED]);
		put_duration(out, "unknown_ns", NULL, call->times.in[STATE_UNKNOWN]);
		if (ended)
			put_ending(out, stall);
		else
			put_bool(out, "deliberate", NULL, stall->deliberate);
		put_wait(out, ended ? "WAITED ON" : "WAITS ON", stall->waits_on, stall->inferred);
		put_text(out, "path", "FILE", stall->file);
	}
	table_end(out);
	g_ptr_array_unref(list);
}

static void print(const struct fleet *fleet, const GPtrArray *parts, struct output *out)
{
	GPtrArray *slowest = g_ptr_array_new(), *blocked = g_ptr_array_new();
	g_autoptr(GPtrArray) loops = g_ptr_array_new();
	GPtrArray *waits = g_ptr_array_new();

	table_begin(out, "deadlocks", "Deadlocks");
	table_show_all(out);
	for (unsigned int i = 0; i < parts->len; i++) {
		const struct stalls *stalls = parts->pdata[i];

		deadlocks_put(stalls->deadlocks, out);
		g_ptr_array_add(loops, stalls->loops);
		g_ptr_array_extend(slowest, stalls->slowest.stalls, NULL, NULL);
		g_ptr_array_extend(waits, stalls->waits.stalls, NULL, NULL);
		g_ptr_array_extend(blocked, stalls->blocked.stalls, NULL, NULL);
	}
	table_end(out);
	table_begin(out, "loops", "Stalls of event loops");
	loops_put(loops, out, options_top(fleet->options, SHORT_COUNT));
	table_end(out);
	table_begin(out, "slowest", "Slowest calls");
	print_list(out, slowest, options_top(fleet->options, DEFAULT_COUNT), true);
	table_begin(out, "waits", "Longest deliberate waits");
	print_list(out, waits, options_top(fleet->options, SHORT_COUNT), true);
	table_begin(out, "blocked", "Still blocked at the end");
	print_list(out, blocked, 0, false);
}

const struct report stalls_report = {
	.name = "stalls",
	.needs = NEEDS_FILES,
	.rows = DEFAULT_COUNT,
	.check = check,
	.start = start,
	.print = print,
};
