// SPDX-License-Identifier: GPL-2.0
/* An entry of the log, as text or as JSON. */
#include <time.h>

#include "disk.h"
#include "line.h"
#include "output/text.h"

const char *outcome_name(enum call_outcome outcome)
{
	static const char *const names[] = {
		[CALL_RETURNED] = "returned",
		[CALL_DIED] = "died",
		[CALL_CUT] = "unknown",
		[CALL_PENDING] = "pending",
	};

	return names[outcome];
}

static const char *error_name(const struct host *host, const struct line *line)
{
	return line->error ? machine_error(host->model->machine, line->error) : NULL;
}

static void put_arguments(struct printer *printer, const struct call_text *text)
{
	GString *json = g_string_assign(printer->text, text && text->signature ? "" : "null");

	if (!json->len)
		call_text_json(json, text);
	put_json(printer->json, "arguments", json->str);
	if (!text || !text->peers->len)
		return;
	g_ptr_array_add(text->peers, NULL);
	put_words(printer->json, "peers", NULL, (char **)text->peers->pdata);
	g_ptr_array_set_size(text->peers, text->peers->len - 1);
}

static void write_json(struct printer *printer, const struct host *host, const struct line *line)
{
	const struct call *call = line->call;
	struct output *out = printer->json;

	table_row(out);
	put_host(out, host);
	put_time(out, "time_ns", NULL, line->time);
	if (printer->options->stamps)
		put_int(out, "time_of_day_ns", NULL, trace_time_of_day(host->trace, line->time));
	put_id(out, "tid", NULL, line->thread ? line->thread->tid : TID_UNKNOWN);
	put_id(out, "pid", NULL, line->thread ? thread_pid(line->thread) : TID_UNKNOWN);
	put_text(out, "comm", NULL, line->thread ? line->thread->comm : NULL);
	put_text(out, "kind", NULL, line->kind);
	put_text(out, "name", NULL, line->name);
	put_text(out, "abi", NULL, line->abi);
	put_escaped(out, "args", NULL, line->args);
	put_arguments(printer, line->text);
	put_text(out, "path", NULL, line->path && *line->path ? line->path : NULL);
	if (line->has_ret)
		put_int(out, "ret", NULL, line->ret);
	else
		put_none(out, "ret", NULL);
	if (line->global_pid)
		put_int(out, "ret_global_pid", NULL, line->global_pid);
	put_text(out, "error", NULL, error_name(host, line));
	put_text(out, "outcome", NULL, call ? outcome_name(call->outcome) : NULL);
	if (call && call->entered && call->outcome == CALL_RETURNED)
		put_duration(out, "elapsed_ns", NULL, call->end - call->begin);
	else
		put_none(out, "elapsed_ns", NULL);
	if (line->lost)
		put_unsigned(out, "lost", NULL, line->lost);
	if (line->ip) {
		put_unsigned(out, "ip", NULL, line->ip);
		put_text(out, "symbol", NULL, line->caller);
	}
	if (line->stack)
		put_words(out, "stack", NULL, line->stack);
	output_end_line(out);
}

static void align(GString *text, size_t from, size_t width)
{
	static const char spaces[] = "            ";

	if (text->len - from < width)
		g_string_insert_len(text, from, spaces, width - (text->len - from));
}

/* As strace has it for -t, -tt and -ttt. */
static void append_time_of_day(GString *text, unsigned int stamps, s64 ns)
{
	const time_t seconds = MAX(ns, 0) / NSEC_PER_SEC;
	struct tm tm;

	if (stamps > 2) {
		text_int(text, seconds);
	} else {
		localtime_r(&seconds, &tm);
		g_string_append_printf(text, "%02d:%02d:%02d", tm.tm_hour, tm.tm_min, tm.tm_sec);
	}
	if (stamps > 1)
		g_string_append_printf(text, ".%06llu", MAX(ns, 0) % NSEC_PER_SEC / NSEC_PER_USEC);
}

static void begin_text(struct printer *printer, const struct host *host, const struct line *line)
{
	GString *text = printer->text;
	size_t from;

	text_clear(text);
	if (printer->options->stamps) {
		append_time_of_day(text, printer->options->stamps,
				   trace_time_of_day(host->trace, line->time));
	} else {
		text_fixed(text, (line->time - host->fleet->extent.begin) / NSEC_PER_USEC, 6);
		align(text, 0, 10);
	}
	g_string_append_c(text, ' ');
	if (printer->host_width) {
		from = text->len;
		text_escape(text, host->trace->host);
		for (unsigned int i = text_width(text->str + from); i <= printer->host_width; i++)
			g_string_append_c(text, ' ');
	}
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
	text_add(text, ": ");
}

static bool returns_address(const struct call *call)
{
	return call && call->syscall && call->syscall->gives_address;
}

void line_result(GString *text, const struct host *host, const struct line *line)
{
	const bool raw = host->options->given & OPT_RAW;

	if (!line->has_ret)
		g_string_append_c(text, '?');
	else if (line->error && !raw)
		text_add(text_add(text, "-1 "), error_name(host, line));
	else if (!raw && line->ret > G_MAXUINT16 && returns_address(line->call))
		text_hex(text, line->ret);
	else
		text_int(text, line->ret);
	if (line->global_pid)
		g_string_append_printf(text, "<pid %d>", line->global_pid);
	if (line->result) {
		text_escape(g_string_append_c(text, '<'), file_name(line->result));
		g_string_append_c(text, '>');
	}
}

static void append_call(struct printer *printer, const struct host *host, const struct line *line)
{
	const struct call *call = line->call;
	GString *text = printer->text;

	if (line->abi && strcmp(line->abi, host->trace->abi)) {
		text_escape(text, line->abi);
		g_string_append_c(text, ':');
	}
	text_escape(text, line->name ?: "?");
	g_string_append_c(text, '(');
	text_add(text, line->args ?: "...");
	g_string_append_c(text, ')');
	line_result(text_add(text, " = "), host, line);
	if (!call || call->outcome == CALL_DIED)
		return;

	if (call->outcome == CALL_PENDING) {
		text_add(text, line_is_waiting(line) ? " <waiting>" : " <unfinished>");
	} else if (call->outcome == CALL_CUT) {
		text_add(text, " <exit not seen>");
	} else if (!call->entered) {
		text_add(text, " <entry not seen>");
	} else {
		text_fixed(text_add(text, " <"), call->end - call->begin, 9);
		g_string_append_c(text, '>');
	}
}

static void append_origin(GString *text, const struct line *line)
{
	if (line->caller)
		text_escape(text_add(text, " at "), line->caller);
	else if (line->ip)
		text_hex(text_add(text, " at "), line->ip);
	for (char *const *frame = line->stack; frame && *frame; frame++)
		text_escape(text_add(text, "\n > "), *frame);
}

void line_write(struct printer *printer, const struct host *host, const struct line *line)
{
	if (printer->json) {
		write_json(printer, host, line);
		return;
	}
	begin_text(printer, host, line);
	if (line->frame)
		g_string_append_printf(printer->text, "%s %s %s", line->frame, line->args,
				       line->frame);
	else
		append_call(printer, host, line);
	append_origin(printer->text, line);
	g_string_append_c(printer->text, '\n');
	if (fwrite_unlocked(printer->text->str, printer->text->len, 1, printer->file) != 1)
		file_close(printer->file, "the output");
}
