// SPDX-License-Identifier: GPL-2.0
/*
 * Of two slices that begin together, Perfetto puts the later one in the file inside the
 * earlier. The model reports a call only when it has ended, so the states within a call
 * are held back until then.
 */
#include "report/call_text.h"
#include "report/missing.h"
#include "report/report.h"
#include "slices.h"

struct span {
	u64 from, to;
	enum state state;
};

/* What has been gathered of the call that a thread is in. */
struct pending {
	struct call_text *text;
	GArray *spans;
};

struct slices {
	const struct host *host;
	const struct slice_writer *writer;
	void *data;
	GArray *pending;	/* by serial */
};

static struct pending *pending_of(struct slices *slices, const struct thread *thread)
{
	struct pending *pending = thread_slot(slices->pending, struct pending, thread);

	if (!pending->text) {
		pending->text = call_text_new();
		pending->spans = g_array_new(false, false, sizeof(struct span));
	}
	return pending;
}

static void close_slice(const struct slices *slices, const struct slice *slice)
{
	if (slices->writer->close)
		slices->writer->close(slices->data, slice);
}

static void write_span(const struct slices *slices, const struct thread *thread,
		       const struct span *span)
{
	const struct slice slice = {
		.thread = thread,
		.category = "state",
		.name = state_name(span->state),
		.from = span->from,
		.to = span->to,
	};

	slices->writer->open(slices->data, &slice);
	close_slice(slices, &slice);
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	const struct span span = { from, to, state };
	struct slices *slices = data;

	if (!thread_is_real(thread) || !host_selects(slices->host, thread) ||
	    slices->writer->omitted & 1U << state)
		return;
	/* The call's own slice stands for its time in the syscall. */
	if (!thread->call.active)
		write_span(slices, thread, &span);
	else if (state != STATE_SYSCALL)
		g_array_append_val(pending_of(slices, thread)->spans, span);
}

/* Returns how many of the spans lie within the call. Others follow it if it was lost from sight. */
static unsigned int write_call(const struct slices *slices, const struct thread *thread,
			       const struct call *call, const struct pending *pending)
{
	const struct span *spans = (const struct span *)pending->spans->data;
	const struct model *model = slices->host->model;
	struct slice slice = {
		.thread = thread,
		.category = "syscall",
		.name = call->syscall ? call->syscall->name : "syscall",
		.from = MAX(call->begin, model->from),
		.to = MIN(call->end, model->to),
		.call = call,
	};
	unsigned int count = 0;

	if (slice.from >= slice.to || !host_selects(slices->host, thread))
		return 0;
	slice.arguments = call_text_finish(pending->text, model, thread, call) ?
			  pending->text->description.args->str : "";
	if (call_error(call))
		slice.error = machine_error(model->machine, call_error(call));
	slices->writer->open(slices->data, &slice);
	for (; count < pending->spans->len && spans[count].to <= slice.to; count++)
		write_span(slices, thread, &spans[count]);
	close_slice(slices, &slice);
	return count;
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct slices *slices = data;
	struct pending *pending;

	if (!thread_is_real(thread))
		return;
	pending = pending_of(slices, thread);
	for (unsigned int i = write_call(slices, thread, call, pending); i < pending->spans->len; i++)
		write_span(slices, thread, &g_array_index(pending->spans, struct span, i));
	g_array_set_size(pending->spans, 0);
	call_text_reset(pending->text);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct slices *slices = data;
	const struct host *host = slices->host;

	if (event->type == EV_ltt_mark && host_overlaps(host, event->time, event->time)) {
		g_autoptr(GString) mark = host_prefix(g_string_new(NULL), host);

		slices->writer->mark(slices->data,
				     g_string_append(mark, event_string(event, F_text))->str,
				     event->time);
	}
	if (thread && thread->call.active && call_text_takes(event->type))
		call_text_add(pending_of(slices, thread)->text, host->model, thread, event);
}

void slices_check(const struct host *host)
{
	host_require(host, "export", time_report.check(host));
	host_want_arguments(host);
}

void slices_watch(const struct host *host, const struct slice_writer *writer, void *data)
{
	static const struct observer observer = { on_event, on_span, on_call, NULL };
	struct slices *slices = g_new(struct slices, 1);

	*slices = (struct slices){
		.host = host,
		.writer = writer,
		.data = data,
		.pending = g_array_new(false, true, sizeof(struct pending)),
	};
	model_watch(host->model, &observer, slices);
}
