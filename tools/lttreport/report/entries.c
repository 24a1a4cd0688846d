// SPDX-License-Identifier: GPL-2.0
/*
 * Joins the events within each call into an entry of the log. An entry is handed on when
 * its call ends, so nothing is held but one call for each thread.
 */
#include "changes.h"
#include "entries.h"
#include "missing.h"
#include "model/descriptors.h"
#include "output/fields.h"
#include "output/text.h"

#define NO_FD	(-1)

/* The call that a thread is in. */
struct pending {
	struct call_text *text;
	GArray *changes;	/* that it made; they are written after it */
	int new_fd;
	bool written;		/* early, as the thread exits */
	bool announced;		/* as waiting */
};

struct noted_change {
	struct change change;
	u64 time;
};

struct entries {
	struct host *host;
	bool raw, terse;
	void (*take)(void *data, const struct host *host, const struct line *line);
	void *data;
	GPtrArray *pending;	/* by the thread's serial */
	struct pending loose;	/* for an event outside any call */
	GArray *gaps;		/* when each CPU's began */
};

static void pending_reset(struct pending *pending)
{
	if (!pending->text) {
		pending->text = call_text_new();
		pending->changes = g_array_new(false, false, sizeof(struct noted_change));
	}
	call_text_reset(pending->text);
	pending->new_fd = NO_FD;
	pending->written = false;
	pending->announced = false;
}

static struct pending *pending_of(struct entries *entries, const struct thread *thread)
{
	void **slot;

	if (!thread_is_real(thread)) {
		pending_reset(&entries->loose);
		return &entries->loose;
	}
	slot = array_slot(entries->pending, thread->serial);
	if (!*slot) {
		*slot = g_new0(struct pending, 1);
		pending_reset(*slot);
	}
	return *slot;
}

static void pending_free(void *data, struct thread *thread)
{
	struct entries *entries = data;
	struct pending *pending = g_steal_pointer(array_slot(entries->pending, thread->serial));

	if (!pending)
		return;
	call_text_free(pending->text);
	g_array_unref(pending->changes);
	g_free(pending);
}

static G_GNUC_PRINTF(4, 5) void remark(struct entries *entries, struct line line, const char *frame,
				       const char *format, ...)
{
	va_list args;
	char *text;

	if (line.thread && !host_counts(entries->host, line.thread, line.time))
		return;
	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	line.args = text;
	line.frame = frame;
	entries->take(entries->data, entries->host, &line);
	g_free(text);
}

static void write_change(struct entries *entries, const struct noted_change *noted)
{
	const struct change *change = &noted->change;
	const struct line line = {
		.kind = change->kind, .thread = change->thread, .time = noted->time,
		.error = change->error,
	};

	remark(entries, line, "---", "%s", change->text);
	g_free(change->text);
}

static void write_call(struct entries *entries, struct thread *thread, const struct call *call,
		       struct pending *pending, const char *kind)
{
	const struct model *model = entries->host->model;
	const bool raw = entries->raw || entries->terse;
	struct call_text *text = pending->text;
	struct line line = {
		.kind = kind,
		.thread = thread,
		.time = call->begin,
		.name = call->syscall ? call->syscall->name : NULL,
		.abi = call->syscall ? call->syscall->abi : NULL,
		.call = call,
		.has_ret = call->outcome == CALL_RETURNED,
		.ret = call->ret,
		.error = call_error(call),
	};

	if (call->child || pending->written || !host_selects(entries->host, thread) ||
	    !host_overlaps(entries->host, call->begin, call->end))
		return;
	/* Of a call that neither began nor ended in sight, there is nothing to tell in the end. */
	if (!call->entered && !line.has_ret && !line_is_waiting(&line))
		return;
	if (raw ? text->rank != RANK_NONE : call_text_finish(text, model, thread, call))
		line.args = text->description.args->str;
	line.path = text->description.path->str;
	line.text = text;
	if (line.has_ret && pending->new_fd != NO_FD && pending->new_fd == call->ret && !raw)
		line.result = fd_file(thread, pending->new_fd);
	if (line.has_ret && call->ret > 0 && text->signature && text->signature->gives_pid)
		line.global_pid = global_pid(model, thread, call->ret);
	entries->take(entries->data, entries->host, &line);
}

static void write_changes(struct entries *entries, struct pending *pending)
{
	for (unsigned int i = 0; i < pending->changes->len; i++)
		write_change(entries, &g_array_index(pending->changes, struct noted_change, i));
	g_array_set_size(pending->changes, 0);
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct entries *entries = data;
	struct pending *pending = pending_of(entries, thread);

	write_call(entries, thread, call, pending, "call");
	write_changes(entries, pending);
	if (call->outcome == CALL_DIED)
		pending_free(entries, thread);
	else if (!entries->terse)
		pending_reset(pending);
	else
		pending->written = false;
}

static void describe_raw(struct pending *pending, const struct event *event)
{
	GString *args = pending->text->description.args;

	g_string_append(args, args->len ? " " : "");
	text_escape(args, event->name);
	event_format(g_string_append_c(args, '{'), event);
	g_string_append_c(args, '}');
	pending->text->rank = RANK_MAIN;
}

static void write_loose(struct entries *entries, struct thread *thread, const struct event *event)
{
	struct description *description = &entries->loose.text->description;
	struct line line = { .kind = "event", .thread = thread, .time = event->time };

	if (!host_counts(entries->host, thread, event->time))
		return;
	pending_reset(&entries->loose);
	if (entries->raw)
		event_format(description->args, event);
	else
		describe(description, entries->host->model, thread, event);
	line.name = event->name;
	line.args = description->args->str;
	line.path = description->path->str;
	line.has_ret = describe_result(event, &line.ret);
	line.error = result_error(line.ret);
	entries->take(entries->data, entries->host, &line);
}

static bool in_call_named(const struct thread *thread, const char *part)
{
	return thread->call.active && thread->call.syscall &&
	       strstr(thread->call.syscall->name, part);
}

static void semantic_event(struct entries *entries, struct thread *thread,
			   const struct event *event)
{
	enum rank rank = describe_rank(event);
	struct pending *pending;

	if (event->time > entries->host->model->to &&
	    (!thread->call.active || thread->call.begin > entries->host->model->to))
		return;
	/* One io_uring_enter does any number of things, so each gets a line. */
	if (!thread->call.active || (rank > RANK_REGISTERS && in_call_named(thread, "io_uring"))) {
		if (rank > RANK_REGISTERS)
			write_loose(entries, thread, event);
		return;
	}
	pending = pending_of(entries, thread);
	if (event->type == EV_fs_fd_install)
		pending->new_fd = event_int(event, F_fd);
	if (entries->raw)
		describe_raw(pending, event);
	else
		call_text_add(pending->text, entries->host->model, thread, event);
}

static void note_change(struct entries *entries, struct thread *thread, const struct event *event)
{
	struct noted_change noted = { .time = event->time };

	if (!change_describe(&noted.change, entries->host->model, thread, event))
		return;
	if (thread && noted.change.thread == thread && thread_is_real(thread) &&
	    thread->call.active)
		g_array_append_val(pending_of(entries, thread)->changes, noted);
	else
		write_change(entries, &noted);
}

/* In a raw log, so do those that only add to another. */
static bool belongs_in_call(const struct entries *entries, const struct event *event)
{
	if (call_text_takes(event->type) || event->type == EV_fs_fd_install)
		return true;
	return entries->raw && event->type > EV_GAP_END &&
	       (g_str_has_prefix(event->name, "fs_") || g_str_has_prefix(event->name, "net_"));
}

static void exited(struct entries *entries, struct thread *thread, const struct event *event)
{
	struct line line = { .kind = "exit", .thread = thread, .time = event->time };
	int signal = event_int(event, F_signal), code = event_int(event, F_exit_code);
	struct call call = thread->call;
	struct pending *pending;

	if (call.active) {
		pending = pending_of(entries, thread);
		if (!signal && !entries->raw && !entries->terse && event_has(event, F_exit_code) &&
		    !pending->text->signature) {
			g_string_printf(pending->text->description.args, "%d", code);
			pending->text->rank = RANK_MAIN;
		}
		call.outcome = CALL_DIED;
		call.end = event->time;
		write_call(entries, thread, &call, pending, "call");
		write_changes(entries, pending);
		pending->written = true;
	}
	if (signal) {
		line.name = machine_signal(entries->host->model->machine, signal);
		remark(entries, line, "+++", "killed by %s%s", line.name,
		       event_int(event, F_core_dumped) ? " (core dumped)" : "");
	} else if (event_has(event, F_exit_code)) {
		line.has_ret = true;
		line.ret = code;
		remark(entries, line, "+++", "exited with %d", code);
	} else {
		remark(entries, line, "+++", "ended");
	}
}

static void marked(struct entries *entries, const struct event *event)
{
	struct line line = { .kind = "mark", .time = event->time };
	GString *text = entries->loose.text->description.args;

	if (!host_overlaps(entries->host, event->time, event->time))
		return;
	text_quote(g_string_truncate(text, 0), event_string(event, F_text));
	remark(entries, line, "===", "mark %s", text->str);
}

/* The gaps before a CPU's first packet and after its last go unsaid. */
static void gap_event(struct entries *entries, const struct event *event)
{
	struct line line = { .kind = "gap", .lost = event->lost };
	char lost[64] = "";
	u64 *began;

	if (event->cpu >= entries->gaps->len)
		g_array_set_size(entries->gaps, event->cpu + 1);
	began = &g_array_index(entries->gaps, u64, event->cpu);
	if (event->type == EV_GAP_BEGIN) {
		*began = event->time;
		return;
	}
	line.time = *began;
	if (event->lost)
		snprintf(lost, sizeof(lost), ": %llu event%s lost", event->lost,
			 event->lost == 1 ? " was" : "s were");
	if (*began > entries->host->trace->begin &&
	    host_overlaps(entries->host, *began, event->time))
		remark(entries, line, "===", "nothing is known of CPU %u for %.6f s%s", event->cpu,
		       (double)(event->time - *began) / NSEC_PER_SEC, lost);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct entries *entries = data;
	struct line line;

	switch (event->type) {
	case EV_GAP_BEGIN:
	case EV_GAP_END:
		gap_event(entries, event);
		break;
	case EV_ltt_mark:
		marked(entries, event);
		break;
	case EV_sched_process_exit:
		exited(entries, thread, event);
		break;
	case EV_signal_deliver:
		/* The kernel ends threads with this, whatever the real cause. */
		if (event_int(event, F_sig) == SIGNAL_KILL)
			break;
		line = (struct line){ .kind = "signal", .thread = thread, .time = event->time };
		line.name = machine_signal(entries->host->model->machine, event_int(event, F_sig));
		remark(entries, line, "---", "%s", line.name);
		break;
	case EV_signal_generate:
		/* Other calls, and interrupts, send signals by the way. */
		if (event_int_or(event, F_sender_tid, TID_UNKNOWN) &&
		    (in_call_named(thread, "kill") || in_call_named(thread, "sigqueue") ||
		     in_call_named(thread, "send_signal")))
			semantic_event(entries, thread, event);
		break;
	default:
		if (thread && belongs_in_call(entries, event))
			semantic_event(entries, thread, event);
		note_change(entries, thread, event);
	}
}

static void on_event_tersely(void *data, struct thread *thread, const struct event *event)
{
	if (event->type == EV_sched_process_exit)
		exited(data, thread, event);
}

const char *entries_check(const struct host *host)
{
	bool any = host->trace->has[EV_kernel_arch_syscall_entry];

	for (int type = 0; type < NR_EVENT_TYPES; type++)
		any |= host->trace->has[type] && describe_type_rank(type) == RANK_MAIN;
	if (!any)
		return "kernel_arch_syscall_*, fs_* or net_*";
	host_want(host, "events are not joined into calls",
		 EV_kernel_arch_syscall_entry, EV_kernel_arch_syscall_exit, EV_OTHER);
	host_want(host,
		  "threads are unknown and events are not joined, unless they have a tid context",
		 EV_sched_switch, EV_OTHER);
	host_want_selected(host, "some arguments and paths are missing", EV_fs_open,
			   EV_fs_fd_install, EV_fs_close, EV_fs_chdir, EV_fs_read, EV_fs_write,
			   EV_OTHER);
	host_want_arguments(host);
	if (!host->trace->lttng && host->trace->has[EV_syscall_registers] &&
	    !*trace_env(host->trace, "prototype_close"))
		host_note(host, "the traced kernel lacks CONFIG_FTRACE_SYSCALLS: many calls show bare registers");
	host_want_available(host, "some signals or exits are missing", EV_signal_deliver,
			    EV_sched_process_exit, EV_OTHER);
	return NULL;
}

struct entries *entries_watch(struct host *host, enum detail detail,
			      void (*take)(void *, const struct host *, const struct line *),
			      void *data)
{
	static const struct observer full = {
		.event = on_event, .call = on_call, .gone = pending_free
	};
	static const struct observer terse = {
		.event = on_event_tersely, .call = on_call, .gone = pending_free
	};
	struct entries *entries = g_new(struct entries, 1);

	*entries = (struct entries){
		.host = host,
		.raw = detail == DETAIL_RAW,
		.terse = detail == DETAIL_NONE,
		.take = take,
		.data = data,
		.pending = g_ptr_array_new(),
		.gaps = g_array_new(false, true, sizeof(u64)),
	};
	pending_reset(&entries->loose);
	model_watch(host->model, entries->terse ? &terse : &full, entries);
	return entries;
}

static int by_call_begin(const void *a, const void *b)
{
	const struct thread *x = *(struct thread *const *)a, *y = *(struct thread *const *)b;

	return compare(x->call.begin, y->call.begin) ?: compare(x->tid, y->tid);
}

static bool has_waited(const struct model *model, const struct thread *thread, u64 least)
{
	const struct call *call = &thread->call;

	/* Without a filter, the calls from before the trace would be those of every idle daemon. */
	return thread->place == PLACE_ASLEEP && call->active && !call->cut && call->syscall &&
	       (call->entered || model->trace->filter_tasks) && model->now - call->begin >= least;
}

void entries_announce_waiting(struct entries *entries, u64 least)
{
	const struct model *model = entries->host->model;
	g_autoptr(GPtrArray) waiting = g_ptr_array_new();
	GHashTableIter iter;
	struct thread *thread;

	g_hash_table_iter_init(&iter, model->living);
	while (g_hash_table_iter_next(&iter, (void **)&thread, NULL))
		if (has_waited(model, thread, least) && !pending_of(entries, thread)->announced)
			g_ptr_array_add(waiting, thread);
	g_ptr_array_sort(waiting, by_call_begin);
	for (unsigned int i = 0; i < waiting->len; i++) {
		struct pending *pending;
		struct call call;

		thread = waiting->pdata[i];
		pending = pending_of(entries, thread);
		pending->announced = true;
		call = thread->call;
		call.outcome = CALL_PENDING;
		call.end = model->now;
		/* A copy, since later events may add to the text, and writing it closes it. */
		pending_reset(&entries->loose);
		call_text_copy(entries->loose.text, pending->text);
		write_call(entries, thread, &call, &entries->loose, "waiting");
	}
}
