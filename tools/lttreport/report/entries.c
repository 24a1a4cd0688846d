// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport log: a line for each call, with its arguments.
 * A line is written when its call ends, so nothing is held but one call for
 * each thread.
 */
#include <unistd.h>

#include "call_text.h"
#include "changes.h"
#include "line.h"
#include "model/descriptors.h"
#include "output/fields.h"
#include "output/text.h"
#include "report.h"

#define NO_FD	(-1)

/* The call that a thread is in. */
struct pending {
	struct call_text *text;
	GArray *changes;	/* that it made; they are written after it */
	int new_fd;
	bool written;		/* early, as the thread exits */
};

struct noted_change {
	struct change change;
	u64 time;
};

struct log {
	struct host *host;
	struct printer *printer;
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
}

static struct pending *pending_of(struct log *log, const struct thread *thread)
{
	void **slot;

	if (!thread_is_real(thread)) {
		pending_reset(&log->loose);
		return &log->loose;
	}
	slot = array_slot(log->pending, thread->serial);
	if (!*slot) {
		*slot = g_new0(struct pending, 1);
		pending_reset(*slot);
	}
	return *slot;
}

static void pending_free(void *data, struct thread *thread)
{
	struct log *log = data;
	struct pending *pending = g_steal_pointer(array_slot(log->pending, thread->serial));

	if (!pending)
		return;
	call_text_free(pending->text);
	g_array_unref(pending->changes);
	g_free(pending);
}

static G_GNUC_PRINTF(4, 5) void remark(struct log *log, struct line line, const char *frame,
				       const char *format, ...)
{
	va_list args;
	char *text;

	if (line.thread && !host_counts(log->host, line.thread, line.time))
		return;
	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	line.args = text;
	line_write(log->printer, log->host, &line, frame);
	g_free(text);
}

static void write_change(struct log *log, const struct noted_change *noted)
{
	const struct change *change = &noted->change;
	const struct line line = {
		.kind = change->kind, .thread = change->thread, .time = noted->time,
		.error = change->error,
	};

	remark(log, line, "---", "%s", change->text);
	g_free(change->text);
}

static void write_call(struct log *log, struct thread *thread, const struct call *call,
		       struct pending *pending)
{
	const struct model *model = log->host->model;
	const bool raw = log->printer->raw;
	struct call_text *text = pending->text;
	struct line line = {
		.kind = "call",
		.thread = thread,
		.time = call->begin,
		.name = call->syscall ? call->syscall->name : NULL,
		.abi = call->syscall ? call->syscall->abi : NULL,
		.call = call,
		.has_ret = call->outcome == CALL_RETURNED,
		.ret = call->ret,
		.error = call_error(call),
	};

	if (call->child || pending->written || !host_selects(log->host, thread) ||
	    !host_overlaps(log->host, call->begin, call->end))
		return;
	/* Of a call that neither began nor ended in sight, there is nothing to tell. */
	if (!call->entered && !line.has_ret)
		return;
	if (raw ? text->rank != RANK_NONE : call_text_finish(text, model, thread, call))
		line.args = text->description.args->str;
	line.path = text->description.path->str;
	line.text = text;
	if (line.has_ret && pending->new_fd != NO_FD && pending->new_fd == call->ret && !raw)
		line.result = fd_file(thread, pending->new_fd);
	if (line.has_ret && call->ret > 0 && text->signature && text->signature->gives_pid)
		line.global_pid = global_pid(model, thread, call->ret);
	line_write(log->printer, log->host, &line, NULL);
}

static void write_changes(struct log *log, struct pending *pending)
{
	for (unsigned int i = 0; i < pending->changes->len; i++)
		write_change(log, &g_array_index(pending->changes, struct noted_change, i));
	g_array_set_size(pending->changes, 0);
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct log *log = data;
	struct pending *pending = pending_of(log, thread);

	write_call(log, thread, call, pending);
	write_changes(log, pending);
	if (call->outcome == CALL_DIED)
		pending_free(log, thread);
	else
		pending_reset(pending);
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

static void write_loose(struct log *log, struct thread *thread, const struct event *event)
{
	struct description *description = &log->loose.text->description;
	struct line line = { .kind = "event", .thread = thread, .time = event->time };

	if (!host_counts(log->host, thread, event->time))
		return;
	pending_reset(&log->loose);
	if (log->printer->raw)
		event_format(description->args, event);
	else
		describe(description, log->host->model, thread, event);
	line.name = event->name;
	line.args = description->args->str;
	line.path = description->path->str;
	line.has_ret = describe_result(event, &line.ret);
	line.error = result_error(line.ret);
	line_write(log->printer, log->host, &line, NULL);
}

static bool in_call_named(const struct thread *thread, const char *part)
{
	return thread->call.active && thread->call.syscall &&
	       strstr(thread->call.syscall->name, part);
}

static void semantic_event(struct log *log, struct thread *thread, const struct event *event)
{
	enum rank rank = describe_rank(event);
	struct pending *pending;

	if (event->time > log->host->model->to &&
	    (!thread->call.active || thread->call.begin > log->host->model->to))
		return;
	/* One io_uring_enter does any number of things, so each gets a line. */
	if (!thread->call.active || (rank > RANK_REGISTERS && in_call_named(thread, "io_uring"))) {
		if (rank > RANK_REGISTERS)
			write_loose(log, thread, event);
		return;
	}
	pending = pending_of(log, thread);
	if (event->type == EV_fs_fd_install)
		pending->new_fd = event_int(event, F_fd);
	if (log->printer->raw)
		describe_raw(pending, event);
	else
		call_text_add(pending->text, log->host->model, thread, event);
}

static void note_change(struct log *log, struct thread *thread, const struct event *event)
{
	struct noted_change noted = { .time = event->time };

	if (!change_describe(&noted.change, log->host->model, thread, event))
		return;
	if (thread && noted.change.thread == thread && thread_is_real(thread) && thread->call.active)
		g_array_append_val(pending_of(log, thread)->changes, noted);
	else
		write_change(log, &noted);
}

/* In a raw log, so do those that only add to another. */
static bool belongs_in_call(const struct log *log, const struct event *event)
{
	if (call_text_takes(event->type) || event->type == EV_fs_fd_install)
		return true;
	return log->printer->raw && event->type > EV_GAP_END &&
	       (g_str_has_prefix(event->name, "fs_") || g_str_has_prefix(event->name, "net_"));
}

static void exited(struct log *log, struct thread *thread, const struct event *event)
{
	struct line line = { .kind = "exit", .thread = thread, .time = event->time };
	int signal = event_int(event, F_signal), code = event_int(event, F_exit_code);
	struct call call = thread->call;
	struct pending *pending;

	if (call.active) {
		pending = pending_of(log, thread);
		if (!signal && !log->printer->raw && event_has(event, F_exit_code) &&
		    !pending->text->signature) {
			g_string_printf(pending->text->description.args, "%d", code);
			pending->text->rank = RANK_MAIN;
		}
		call.outcome = CALL_DIED;
		call.end = event->time;
		write_call(log, thread, &call, pending);
		write_changes(log, pending);
		pending->written = true;
	}
	if (signal) {
		line.name = machine_signal(log->host->model->machine, signal);
		remark(log, line, "+++", "killed by %s%s", line.name,
		       event_int(event, F_core_dumped) ? " (core dumped)" : "");
	} else if (event_has(event, F_exit_code)) {
		line.has_ret = true;
		line.ret = code;
		remark(log, line, "+++", "exited with %d", code);
	} else {
		remark(log, line, "+++", "ended");
	}
}

static void marked(struct log *log, const struct event *event)
{
	struct line line = { .kind = "mark", .time = event->time };
	GString *text = log->loose.text->description.args;

	if (!host_overlaps(log->host, event->time, event->time))
		return;
	text_quote(g_string_truncate(text, 0), event_string(event, F_text));
	remark(log, line, "===", "mark %s", text->str);
}

/* The gaps before a CPU's first packet and after its last go unsaid. */
static void gap_event(struct log *log, const struct event *event)
{
	struct line line = { .kind = "gap" };
	u64 *began;

	if (event->cpu >= log->gaps->len)
		g_array_set_size(log->gaps, event->cpu + 1);
	began = &g_array_index(log->gaps, u64, event->cpu);
	if (event->type == EV_GAP_BEGIN) {
		*began = event->time;
		return;
	}
	line.time = *began;
	if (*began > log->host->trace->begin && host_overlaps(log->host, *began, event->time))
		remark(log, line, "===", "nothing is known of CPU %u for %.6f s", event->cpu,
		       (double)(event->time - *began) / NSEC_PER_SEC);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct log *log = data;
	struct line line;

	switch (event->type) {
	case EV_GAP_BEGIN:
	case EV_GAP_END:
		gap_event(log, event);
		break;
	case EV_ltt_mark:
		marked(log, event);
		break;
	case EV_sched_process_exit:
		exited(log, thread, event);
		break;
	case EV_signal_deliver:
		/* The kernel ends threads with this, whatever the real cause. */
		if (event_int(event, F_sig) == SIGNAL_KILL)
			break;
		line = (struct line){ .kind = "signal", .thread = thread, .time = event->time };
		line.name = machine_signal(log->host->model->machine, event_int(event, F_sig));
		remark(log, line, "---", "%s", line.name);
		break;
	case EV_signal_generate:
		/* Other calls, and interrupts, send signals by the way. */
		if (event_int_or(event, F_sender_tid, TID_UNKNOWN) &&
		    (in_call_named(thread, "kill") || in_call_named(thread, "sigqueue") ||
		     in_call_named(thread, "send_signal")))
			semantic_event(log, thread, event);
		break;
	default:
		if (thread && belongs_in_call(log, event))
			semantic_event(log, thread, event);
		note_change(log, thread, event);
	}
}

static const char *check(const struct host *host)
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

static void start(struct host *host, struct printer *printer)
{
	static const struct observer observer = {
		.event = on_event, .call = on_call, .gone = pending_free
	};
	struct log *log = g_new0(struct log, 1);

	log->host = host;
	log->printer = printer;
	log->pending = g_ptr_array_new();
	log->gaps = g_array_new(false, true, sizeof(u64));
	pending_reset(&log->loose);
	model_watch(host->model, &observer, log);
	if (host->fleet->several)
		printer->host_width = MAX(printer->host_width, strlen(host->trace->host));
}

void log_main(const struct options *options)
{
	struct fleet *fleet = fleet_open(options, NEEDS_FILES);
	struct printer printer = {
		.raw = options->given & OPT_RAW,
		.failed_only = options->given & OPT_FAILED,
		.text = g_string_new(NULL),
	};
	static char buffer[1 << 16];
	unsigned int announced;

	for_each_host(host, fleet) {
		host_require(host, "log", check(host));
		start(host, &printer);
	}
	fleet_warn(fleet, 0);
	announced = fleet->notes->len;

	/* Lines that scroll by are progress enough. */
	if (isatty(STDOUT_FILENO))
		progress_disable();
	else
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	if (options->given & OPT_JSON) {
		printer.json = output_open(stdout, OUTPUT_JSON, 0, 0);
		table_begin(printer.json, "log", NULL);
	}
	fleet_read(fleet);
	if (printer.json) {
		table_end(printer.json);
		fleet_put_summary(fleet, printer.json);
		output_close(printer.json);
	}
	fleet_warn(fleet, announced);
	g_string_free(printer.text, true);
}
