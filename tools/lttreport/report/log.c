// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport log: a line for each call, with its semantic events as arguments.
 * A line is written when its call ends, so nothing is held but one call for
 * each thread.
 */
#include <unistd.h>

#include "describe.h"
#include "model/descriptors.h"
#include "report.h"
#include "text.h"

#define NO_FD	(-1)

/* The call that a thread is in. */
struct pending {
	struct description description;
	enum rank rank;
	int new_fd;
	bool written;		/* early, as the thread exits */
};

struct line {
	const char *kind;
	const struct thread *thread;	/* NULL for a gap */
	u64 time;
	const char *name, *abi;
	const char *args, *path;
	const struct call *call;
	bool has_ret;
	s64 ret;
	int error;
	const struct file *result;
};

struct log {
	struct run run;
	bool raw, failed_only;
	struct output *json;
	GPtrArray *pending;	/* by the thread's serial */
	struct pending loose;	/* for an event outside any call */
	GString *text;
	GArray *gaps;		/* when each CPU's began */
};

static const char *const outcomes[] = {
	[CALL_RETURNED] = "returned",
	[CALL_DIED] = "died",
	[CALL_CUT] = "unknown",
	[CALL_PENDING] = "pending",
};

static const char *error_name(const struct log *log, const struct line *line)
{
	return line->error ? machine_error(log->run.model->machine, line->error) : NULL;
}

static void write_json(struct log *log, const struct line *line)
{
	const struct call *call = line->call;
	struct output *out = log->json;

	table_row(out);
	put_time(out, "time_ns", NULL, line->time);
	put_id(out, "tid", NULL, line->thread ? line->thread->tid : TID_UNKNOWN);
	put_id(out, "pid", NULL, line->thread ? thread_pid(line->thread) : TID_UNKNOWN);
	put_text(out, "comm", NULL, line->thread ? line->thread->comm : NULL);
	put_text(out, "kind", NULL, line->kind);
	put_text(out, "name", NULL, line->name);
	put_text(out, "abi", NULL, line->abi);
	put_text(out, "args", NULL, line->args);
	put_text(out, "path", NULL, line->path && *line->path ? line->path : NULL);
	if (line->has_ret)
		put_int(out, "ret", NULL, line->ret);
	else
		put_none(out, "ret", NULL);
	put_text(out, "error", NULL, error_name(log, line));
	put_text(out, "outcome", NULL, call ? outcomes[call->outcome] : NULL);
	if (call && call->entered && call->outcome == CALL_RETURNED)
		put_duration(out, "elapsed_ns", NULL, call->end - call->begin);
	else
		put_none(out, "elapsed_ns", NULL);
}

static void align(GString *text, size_t from, size_t width)
{
	static const char spaces[] = "            ";

	if (text->len - from < width)
		g_string_insert_len(text, from, spaces, width - (text->len - from));
}

static void begin_text(struct log *log, const struct line *line)
{
	GString *text = log->text;
	size_t from;

	g_string_truncate(text, 0);
	text_fixed(text, (line->time - log->run.trace->begin) / NSEC_PER_USEC, 6);
	align(text, 0, 10);
	g_string_append_c(text, ' ');
	if (!line->thread)
		return;
	from = text->len;
	if (line->thread->tid < 0)
		g_string_append_c(text, '?');
	else
		text_int(text, line->thread->tid);
	align(text, from, 6);
	g_string_append_c(text, ' ');
	text_escape(text, *line->thread->comm ? line->thread->comm : "?");
	g_string_append(text, ": ");
}

static bool returns_address(const struct call *call)
{
	return call && call->syscall && call->syscall->gives_address;
}

static void append_result(struct log *log, const struct line *line)
{
	GString *text = log->text;

	g_string_append(text, " = ");
	if (!line->has_ret)
		g_string_append_c(text, '?');
	else if (line->error && !log->raw)
		g_string_append(g_string_append(text, "-1 "), error_name(log, line));
	else if (!log->raw && line->ret > G_MAXUINT16 && returns_address(line->call))
		g_string_append_printf(text, "%#llx", line->ret);
	else
		text_int(text, line->ret);
	if (line->result) {
		text_escape(g_string_append_c(text, '<'), file_name(line->result));
		g_string_append_c(text, '>');
	}
}

static void append_call(struct log *log, const struct line *line)
{
	const struct call *call = line->call;
	GString *text = log->text;

	if (line->abi && strcmp(line->abi, log->run.trace->abi)) {
		text_escape(text, line->abi);
		g_string_append_c(text, ':');
	}
	text_escape(text, line->name ?: "?");
	g_string_append_c(text, '(');
	g_string_append(text, line->args ?: "...");
	g_string_append_c(text, ')');
	append_result(log, line);
	if (!call || call->outcome == CALL_DIED)
		return;

	if (call->outcome == CALL_PENDING) {
		g_string_append(text, " <unfinished>");
	} else if (call->outcome == CALL_CUT) {
		g_string_append(text, " <exit not seen>");
	} else if (!call->entered) {
		g_string_append(text, " <entry not seen>");
	} else {
		text_fixed(g_string_append(text, " <"), call->end - call->begin, 9);
		g_string_append_c(text, '>');
	}
}

/* With @frame, the line is a remark, and its args are all of its text. */
static void write_line(struct log *log, const struct line *line, const char *frame)
{
	if (log->failed_only && line->thread && !line->error)
		return;
	if (log->json) {
		write_json(log, line);
		return;
	}
	begin_text(log, line);
	if (frame)
		g_string_append_printf(log->text, "%s %s %s", frame, line->args, frame);
	else
		append_call(log, line);
	g_string_append_c(log->text, '\n');
	if (fwrite_unlocked(log->text->str, log->text->len, 1, stdout) != 1)
		file_close(stdout, "the output");
}

static void pending_reset(struct pending *pending)
{
	if (!pending->description.args) {
		pending->description.args = g_string_new(NULL);
		pending->description.path = g_string_new(NULL);
	}
	g_string_truncate(pending->description.args, 0);
	g_string_truncate(pending->description.path, 0);
	pending->rank = RANK_NONE;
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

static void pending_free(struct log *log, const struct thread *thread)
{
	struct pending *pending = g_steal_pointer(array_slot(log->pending, thread->serial));

	g_string_free(pending->description.args, true);
	g_string_free(pending->description.path, true);
	g_free(pending);
}

static void write_call(struct log *log, struct thread *thread, const struct call *call,
		       const struct pending *pending)
{
	struct line line = {
		.kind = "call",
		.thread = thread,
		.time = call->begin,
		.name = call->syscall ? call->syscall->name : NULL,
		.abi = call->syscall ? call->syscall->abi : NULL,
		.args = pending->rank ? pending->description.args->str : NULL,
		.path = pending->description.path->str,
		.call = call,
		.has_ret = call->outcome == CALL_RETURNED,
		.ret = call->ret,
		.error = call_error(call),
	};

	if (call->child || pending->written || !run_selects(&log->run, thread) ||
	    !run_overlaps(&log->run, call->begin, call->end))
		return;
	/* Of a call that neither began nor ended in sight, there is nothing to tell. */
	if (!call->entered && !line.has_ret)
		return;
	if (line.has_ret && pending->new_fd != NO_FD && pending->new_fd == call->ret && !log->raw)
		line.result = fd_file(thread, pending->new_fd);
	write_line(log, &line, NULL);
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct log *log = data;
	struct pending *pending = pending_of(log, thread);

	write_call(log, thread, call, pending);
	if (call->outcome == CALL_DIED)
		pending_free(log, thread);
	else
		pending_reset(pending);
}

static void describe_raw(struct pending *pending, const struct event *event)
{
	GString *args = pending->description.args;

	g_string_append(args, args->len ? " " : "");
	text_escape(args, event->name);
	event_format(g_string_append_c(args, '{'), event);
	g_string_append_c(args, '}');
	pending->rank = RANK_MAIN;
}

static void write_loose(struct log *log, struct thread *thread, const struct event *event)
{
	struct description *description = &log->loose.description;
	struct line line = { .kind = "event", .thread = thread, .time = event->time };

	if (!run_counts(&log->run, thread, event->time))
		return;
	pending_reset(&log->loose);
	if (log->raw)
		event_format(description->args, event);
	else
		describe(description, log->run.model, thread, event);
	line.name = event->name;
	line.args = description->args->str;
	line.path = description->path->str;
	line.has_ret = describe_result(event, &line.ret);
	line.error = line.ret < 0 ? -line.ret : 0;
	write_line(log, &line, NULL);
}

static bool in_call_named(const struct thread *thread, const char *part)
{
	return thread->call.active && thread->call.syscall &&
	       strstr(thread->call.syscall->name, part);
}

/* Of socketcall, an event such as net_bind tells which call was meant. */
static void name_operation(GString *args, const struct event *event)
{
	if (g_str_has_prefix(event->name, "net_") || g_str_has_prefix(event->name, "ipc_"))
		g_string_prepend(g_string_prepend(args, ", "), strchr(event->name, '_') + 1);
}

static void semantic_event(struct log *log, struct thread *thread, const struct event *event)
{
	enum rank rank = describe_rank(event->type);
	struct pending *pending;

	/* One io_uring_enter does any number of things, so each gets a line. */
	if (!thread->call.active || (rank > RANK_REGISTERS && in_call_named(thread, "io_uring"))) {
		if (rank > RANK_REGISTERS)
			write_loose(log, thread, event);
		return;
	}
	pending = pending_of(log, thread);
	if (event->type == EV_fs_fd_install)
		pending->new_fd = event_int(event, F_fd);
	if (log->raw) {
		describe_raw(pending, event);
	} else if (rank && rank >= pending->rank) {
		describe(&pending->description, log->run.model, thread, event);
		if (thread->call.syscall && thread->call.syscall->multiplexes)
			name_operation(pending->description.args, event);
		pending->rank = rank;
	}
}

static G_GNUC_PRINTF(4, 5) void remark(struct log *log, struct line line, const char *frame,
				       const char *format, ...)
{
	va_list args;
	char *text;

	if (line.thread && !run_counts(&log->run, line.thread, line.time))
		return;
	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	line.args = text;
	write_line(log, &line, frame);
	g_free(text);
}

static void exited(struct log *log, struct thread *thread, const struct event *event)
{
	struct line line = { .kind = "exit", .thread = thread, .time = event->time };
	int signal = event_int(event, F_signal), code = event_int(event, F_exit_code);
	struct call call = thread->call;
	struct pending *pending;

	if (call.active) {
		pending = pending_of(log, thread);
		if (!signal && !log->raw && event_has(event, F_exit_code)) {
			g_string_printf(pending->description.args, "%d", code);
			pending->rank = RANK_MAIN;
		}
		call.outcome = CALL_DIED;
		call.end = event->time;
		write_call(log, thread, &call, pending);
		pending->written = true;
	}
	if (signal) {
		line.name = machine_signal(log->run.model->machine, signal);
		remark(log, line, "+++", "killed by %s%s", line.name,
		       event_int(event, F_core_dumped) ? " (core dumped)" : "");
	} else if (event_has(event, F_exit_code)) {
		line.has_ret = true;
		line.ret = code;
		remark(log, line, "+++", "exited with %d", code);
	}
}

static void marked(struct log *log, const struct event *event)
{
	struct line line = { .kind = "mark", .time = event->time };
	GString *text = log->loose.description.args;

	if (!run_overlaps(&log->run, event->time, event->time))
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
	if (*began > log->run.trace->begin && run_overlaps(&log->run, *began, event->time))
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
		line.name = machine_signal(log->run.model->machine, event_int(event, F_sig));
		remark(log, line, "---", "%s", line.name);
		break;
	case EV_signal_generate:
		/* Other calls, and interrupts, send signals by the way. */
		if (event_int(event, F_sender_tid) &&
		    (in_call_named(thread, "kill") || in_call_named(thread, "sigqueue") ||
		     in_call_named(thread, "send_signal")))
			semantic_event(log, thread, event);
		break;
	default:
		if (thread && (describe_rank(event->type) || event->type == EV_fs_fd_install))
			semantic_event(log, thread, event);
	}
}

static const char *check(struct run *run)
{
	bool any = run->trace->has[EV_kernel_arch_syscall_entry];

	for (int type = 0; type < NR_EVENT_TYPES; type++)
		any |= run->trace->has[type] && describe_rank(type) == RANK_MAIN;
	if (!any)
		return "kernel_arch_syscall_*, fs_* or net_*";
	run_want(run, "events are not joined into calls",
		 EV_kernel_arch_syscall_entry, EV_kernel_arch_syscall_exit, EV_OTHER);
	run_want(run, "threads are unknown and events are not joined, unless they have a tid context",
		 EV_sched_switch, EV_OTHER);
	run_want(run, "some arguments and paths are missing", EV_fs_open, EV_fs_fd_install,
		 EV_fs_close, EV_fs_chdir, EV_fs_read, EV_fs_write, EV_OTHER);
	return NULL;
}

void log_main(const struct options *options)
{
	static const struct observer observer = { .event = on_event, .call = on_call };
	static char buffer[1 << 16];
	static struct log log;
	unsigned int announced;

	log.raw = options->given & OPT_RAW;
	log.failed_only = options->given & OPT_FAILED;
	log.pending = g_ptr_array_new();
	log.text = g_string_new(NULL);
	log.gaps = g_array_new(false, true, sizeof(u64));
	pending_reset(&log.loose);
	run_open(&log.run, options, true);
	run_require(&log.run, "log", check(&log.run));
	run_warn(&log.run, 0);
	announced = log.run.notes->len;

	/* Lines that scroll by are progress enough. */
	if (isatty(STDOUT_FILENO))
		progress_disable();
	else
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	if (options->given & OPT_JSON) {
		log.json = output_open(stdout, OUTPUT_JSON, 0, 0);
		table_begin(log.json, "log", NULL);
	}
	model_watch(log.run.model, &observer, &log);
	run_read(&log.run);
	if (log.json) {
		table_end(log.json);
		run_put_summary(&log.run, log.json);
		output_close(log.json);
	}
	run_warn(&log.run, announced);
}
