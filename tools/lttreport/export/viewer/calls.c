// SPDX-License-Identifier: GPL-2.0
/*
 * Three observers see a call end, in this order: that of 'stalls', that of the log, and ours.
 * The first two leave what they know in the thread's notes, and ours writes the row.
 */
#include "calls.h"
#include "report/line.h"
#include "report/stalls.h"
#include "symbols/callers.h"

/* A merged page has at most so many calls: the longest. */
#define MAX_LONG_CALLS	100000

/* As in page/calls.js. */
enum {
	FLAG_ENTERED		= 1 << 0,
	FLAG_BLOCKED		= 1 << 1,	/* when last seen */
	FLAG_UNLISTED		= 1 << 2,	/* kept only for the time that a file is charged */
	FLAG_DELIBERATE		= 1 << 3,
	FLAG_DELIBERATE_WITHOUT_LOCK = 1 << 4,
	FLAG_INFERRED		= 1 << 5,	/* what it waits on */
};

/* What the other observers have said of a call. Any of it may be NULL. */
struct notes {
	char *args, *result, *path, *stack;
	struct stall *stall;
};

struct record {
	const struct host *host;
	u32 lane;
	int tid_change;		/* since the thread was first seen */
	char comm[COMM_SIZE];
	bool unlisted;
	struct call call;
	struct notes notes;
};

struct calls {
	struct page *page;
	struct sheet *sheet, *wakes, *remarks, *marks;
	GArray *longest;	/* in case the page becomes merged */
	u64 threshold;		/* a shorter call is not among those */
	GString *text;
};

struct source {
	struct calls *calls;
	struct host *host;
	struct callers *callers;	/* or NULL */
	GArray *notes;			/* by serial */
	struct notes loose;		/* for a thread that is not real */
};

static void notes_clear(struct notes *notes)
{
	g_free(notes->args);
	g_free(notes->result);
	g_free(notes->path);
	g_free(notes->stack);
	g_clear_pointer(&notes->stall, stall_free);
	*notes = (struct notes){ 0 };
}

static struct notes *notes_of(struct source *source, const struct thread *thread)
{
	return thread_is_real(thread) ? thread_slot(source->notes, struct notes, thread) :
					&source->loose;
}

static unsigned int flags_of(const struct record *record, const struct stall *stall)
{
	return (record->call.entered ? FLAG_ENTERED : 0) |
	       (record->call.blocked ? FLAG_BLOCKED : 0) | (record->unlisted ? FLAG_UNLISTED : 0) |
	       (stall->deliberate ? FLAG_DELIBERATE : 0) |
	       (stall->deliberate_without_lock ? FLAG_DELIBERATE_WITHOUT_LOCK : 0) |
	       (stall->inferred ? FLAG_INFERRED : 0);
}

static void put_call(struct sheet *sheet, const struct record *record)
{
	static const struct stall no_stall = { .waker.tid = TID_UNKNOWN };
	const struct stall *stall = record->notes.stall ?: &no_stall;
	const struct call *call = &record->call;
	const int error = call_error(call);

	sheet_row(sheet);
	sheet_number(sheet, "host", host_number(record->host));
	sheet_number(sheet, "thread", record->lane);
	sheet_number(sheet, "tid_change", record->tid_change);
	sheet_text(sheet, "comm", record->comm);
	sheet_time(sheet, "end", call->end);
	sheet_number(sheet, "elapsed", call->end - call->begin);
	sheet_text(sheet, "name", call->syscall ? call->syscall->name : NULL);
	sheet_text(sheet, "abi", call->syscall ? call->syscall->abi : NULL);
	sheet_number(sheet, "outcome", call->outcome);
	sheet_number(sheet, "flags", flags_of(record, stall));
	sheet_text(sheet, "error",
		   error ? machine_error(record->host->model->machine, error) : NULL);
	sheet_escaped(sheet, "args", record->notes.args);
	sheet_escaped(sheet, "result", record->notes.result);
	sheet_text(sheet, "path", record->notes.path);
	sheet_text(sheet, "stack", record->notes.stack);

	sheet_number(sheet, "off_cpu", call->end - call->begin - call->times.on_cpu);
	sheet_number(sheet, "fault", call->times.in[STATE_FAULT]);
	sheet_number(sheet, "runnable", call->times.in[STATE_RUNNABLE]);
	sheet_number(sheet, "blocked", call->times.in[STATE_BLOCKED]);
	sheet_number(sheet, "unknown", call->times.in[STATE_UNKNOWN]);
	sheet_text(sheet, "file", stall->file);
	sheet_text(sheet, "waits_on", stall->waits_on);
	sheet_number(sheet, "lock_delay",
		     stall->lock_since ? (s64)(stall->lock_since - call->begin) : -1);
	sheet_number(sheet, "waker_tid", stall->waker.tid);
	sheet_text(sheet, "waker", stall->waker.tid == TID_UNKNOWN ? NULL : stall->waker.name);
}

static bool is_long(const struct calls *calls, const struct call *call)
{
	return call->end - call->begin >= calls->threshold;
}

static void thin_out(struct calls *calls)
{
	struct record *records = (struct record *)calls->longest->data;
	unsigned int kept = 0;

	calls->threshold += calls->threshold / 2 + 1;
	for (unsigned int i = 0; i < calls->longest->len; i++) {
		if (is_long(calls, &records[i].call))
			records[kept++] = records[i];
		else
			notes_clear(&records[i].notes);
	}
	g_array_set_size(calls->longest, kept);
}

/* Takes over the notes in @record. */
static void keep(struct calls *calls, struct record *record)
{
	if (!calls->page->merged) {
		put_call(calls->sheet, record);
		calls->page->nr_calls++;
	}
	if (record->unlisted || !is_long(calls, &record->call))
		notes_clear(&record->notes);
	else
		g_array_append_vals(calls->longest, record, 1);
	while (calls->longest->len > MAX_LONG_CALLS)
		thin_out(calls);
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	struct source *source = data;
	const struct host *host = source->host;
	struct notes *notes = notes_of(source, thread);
	struct lane *lane =
		thread_is_real(thread) ? page_thread_lane(source->calls->page, host, thread) : NULL;
	struct record record = {
		.host = host,
		.lane = lane ? lane->number : 0,
		.tid_change = lane ? thread->tid - thread->first_tid : 0,
		.unlisted = call->child || !host_selects(host, thread) ||
			    !host_overlaps(host, call->begin, call->end),
		.call = *call,
		.notes = *notes,
	};

	*notes = (struct notes){ 0 };
	memcpy(record.comm, thread->comm, COMM_SIZE);
	if (!record.unlisted || (lane && lane->call_is_needed))
		keep(source->calls, &record);
	else
		notes_clear(&record.notes);
	if (lane)
		lane->call_is_needed = false;
}

static void take_stall(void *data, const struct thread *thread, struct stall *stall)
{
	notes_of(data, thread)->stall = stall;
}

static void note_call(struct source *source, struct line line)
{
	struct notes *notes = notes_of(source, line.thread);
	struct stall *stall = g_steal_pointer(&notes->stall);
	GString *result = text_clear(source->calls->text);

	if (source->callers)
		callers_describe(source->callers, &line);
	line_result(result, source->host, &line);
	notes_clear(notes);
	*notes = (struct notes){
		.args = g_strdup(line.args),
		.result = g_strdup(result->str),
		.path = *line.path ? g_strdup(line.path) : NULL,
		.stack = line.stack ? g_strjoinv("\n", (char **)line.stack) : NULL,
		.stall = stall,
	};
}

static void put_remark(const struct source *source, struct sheet *sheet, const struct line *line)
{
	GString *text = text_set(source->calls->text, line->args);

	if (!line->frame) {
		g_string_printf(text, "%s(%s) = ", line->name, line->args);
		line_result(text, source->host, line);
	}
	sheet_row(sheet);
	sheet_number(sheet, "host", host_number(source->host));
	sheet_number(sheet, "thread",
		     page_thread_number(source->calls->page, source->host, line->thread));
	sheet_time(sheet, "time", line->time);
	sheet_text(sheet, "kind", line->kind);
	sheet_escaped(sheet, "text", text->str);
}

static void take_line(void *data, const struct host *host, const struct line *line)
{
	struct source *source = data;
	const struct calls *calls = source->calls;

	if (line->call) {
		if (!calls->page->merged || is_long(calls, line->call))
			note_call(source, *line);
	} else if (!strcmp(line->kind, "mark")) {
		put_remark(source, calls->marks, line);
	} else if (strcmp(line->kind, "gap") && !calls->page->merged) {
		put_remark(source, calls->remarks, line);
	}
}

static void take_waking(void *data, const struct thread *current, const struct thread *woken,
			const struct waker *waker)
{
	const struct source *source = data;
	const struct host *host = source->host;
	struct sheet *sheet = source->calls->wakes;
	struct page *page = source->calls->page;
	const u64 now = host->model->now;

	if (page->merged || !current->cpu ||
	    !(host_counts(host, current, now) || host_counts(host, woken, now)))
		return;
	sheet_row(sheet);
	sheet_time(sheet, "time", now);
	sheet_number(sheet, "cpu", page_cpu_lane(page, host, current->cpu->id)->number);
	sheet_number(sheet, "waker", waker->tid > 0 ? page_thread_number(page, host, current) : 0);
	sheet_number(sheet, "woken", page_thread_number(page, host, woken));
	sheet_text(sheet, "name", waker->tid == TID_UNKNOWN ? NULL : waker->name);
}

/* A new thread has no sched_waking. Its parent wakes it. */
static void on_event(void *data, struct thread *thread, const struct event *event)
{
	const struct source *source = data;
	const struct thread *child;
	struct waker waker;

	if (event->type != EV_sched_wakeup_new || !thread || !thread_is_real(thread))
		return;
	child = thread_find(source->host->model, event_int(event, F_tid));
	waker.tid = thread->tid;
	g_strlcpy(waker.name, thread->comm, sizeof(waker.name));
	if (child)
		take_waking(data, thread, child, &waker);
}

struct calls *calls_new(struct page *page)
{
	struct calls *calls = g_new(struct calls, 1);

	*calls = (struct calls){
		.page = page,
		.sheet = page_detail_sheet(page, "calls"),
		.wakes = page_detail_sheet(page, "wakes"),
		.remarks = page_detail_sheet(page, "remarks"),
		.marks = pack_sheet(page->pack, "marks"),
		.longest = g_array_new(false, false, sizeof(struct record)),
		.text = g_string_new(NULL),
	};
	return calls;
}

void calls_watch(struct calls *calls, struct host *host, void *stalls, struct resolver *resolver)
{
	static const struct observer observer = { .event = on_event, .call = on_call };
	static const struct stall_listener listener = { take_stall, take_waking };
	const bool *has = host->trace->has;
	struct source *source = g_new0(struct source, 1);

	source->calls = calls;
	source->host = host;
	source->notes = g_array_new(false, true, sizeof(struct notes));
	if (stalls)
		stalls_listen(stalls, &listener, source);
	if (resolver && (has[EV_stack_call] || has[EV_stack_switch]))
		source->callers = callers_watch(host, resolver);
	entries_watch(host, DETAIL_FULL, take_line, source);
	model_watch(host->model, &observer, source);
}

u64 calls_finish(struct calls *calls)
{
	for (unsigned int i = 0; i < calls->longest->len; i++) {
		struct record *record = &g_array_index(calls->longest, struct record, i);

		if (calls->page->merged)
			put_call(calls->sheet, record);
		notes_clear(&record->notes);
	}
	g_array_unref(calls->longest);
	return calls->page->merged ? calls->threshold : 0;
}
