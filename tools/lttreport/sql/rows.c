// SPDX-License-Identifier: GPL-2.0
#include "output/fields.h"
#include "output/text.h"
#include "report/line.h"
#include "reported.h"

#define BIT(column)		(1U << (column))
/* These need the names of files, which about doubles the time that reading takes. */
#define ARGUMENT_COLUMNS	(~0U << CALL_COLUMN_path)

static const struct report *const reports[NR_TABLES] = {
	[TABLE_SPANS] = &time_report,
	[TABLE_THREADS] = &time_report,
	[TABLE_PROCESSES] = &procs_report,
	[TABLE_FILES] = &files_report,
	[TABLE_CONNECTIONS] = &net_report,
};

/* There is one for each host. */
struct maker {
	struct host *host;
	const struct demand *demand;
	const struct row_sink *sink;
	bool makes[NR_TABLES];

	/* The row that is being made. */
	enum table_id table;
	u32 columns;
	struct cell cells[MAX_TABLE_COLUMNS];
	GString *texts[MAX_TABLE_COLUMNS];
};

static inline void set_integer(struct maker *maker, unsigned int column, bool known, s64 value)
{
	maker->cells[column] = (struct cell){ known ? CELL_INTEGER : CELL_NULL, { value } };
}

static inline void set_utf8(struct maker *maker, unsigned int column, const char *text)
{
	maker->cells[column] = (struct cell){ text ? CELL_TEXT : CELL_NULL, { .text = text } };
}

/* For any bytes. An empty name is not known. */
static inline void set_name(struct maker *maker, unsigned int column, const char *raw)
{
	const char *at = raw;

	if (!(maker->columns & BIT(column)))
		return;
	while (at && *at >= ' ' && *at <= '~' && *at != '\\')
		at++;
	if (at && *at) {
		text_utf8(text_clear(maker->texts[column]), raw);
		raw = maker->texts[column]->str;
	}
	set_utf8(maker, column, raw && *raw ? raw : NULL);
}

static inline void begin_row(struct maker *maker, enum table_id table)
{
	maker->table = table;
	maker->columns = maker->demand->columns[table];
}

static inline void end_row(struct maker *maker)
{
	maker->sink->take(maker->sink->data, maker->table, maker->cells);
}

static inline void begin_row_of(struct maker *maker, enum table_id table,
				const struct thread *thread)
{
	const struct host *host = maker->host;

	begin_row(maker, table);
	if (!(maker->columns % BIT(NR_WHO_COLUMNS)))
		return;
	set_name(maker, WHO_host, host->trace->host);
	set_integer(maker, WHO_thread_id, thread && thread_is_real(thread),
		    thread ? (s64)(host - host->fleet->hosts) << 32 | thread->number : 0);
	set_integer(maker, WHO_tid, thread && thread->tid >= 0, thread ? thread->tid : 0);
	set_integer(maker, WHO_pid, thread && thread_pid(thread) >= 0,
		    thread ? thread_pid(thread) : 0);
	set_name(maker, WHO_comm, thread ? thread->comm : NULL);
}

static void set_arguments(struct maker *maker, const struct line *line)
{
	const struct call_text *text = line->text;
	GString *json = text_clear(maker->texts[CALL_COLUMN_arguments]);

	set_name(maker, CALL_COLUMN_path, line->path);
	set_utf8(maker, CALL_COLUMN_args, line->args);
	if (text->signature && (maker->columns & BIT(CALL_COLUMN_arguments)))
		call_text_json(json, text);
	set_utf8(maker, CALL_COLUMN_arguments, json->len ? json->str : NULL);
	for (unsigned int i = 0; i < MAX_REGISTERS; i++)
		set_integer(maker, CALL_COLUMN_arg0 + i, i < text->count, text->arguments[i].value);
}

static void on_line(void *data, const struct host *host, const struct line *line)
{
	const struct model *model = host->model;
	const struct call *call = line->call;
	struct maker *maker = data;
	bool timed;

	if (!call)
		return;
	timed = call->entered && call->outcome == CALL_RETURNED;
	begin_row_of(maker, TABLE_CALLS, line->thread);
	set_name(maker, CALL_COLUMN_name, line->name);
	set_name(maker, CALL_COLUMN_abi, line->abi);
	set_integer(maker, CALL_COLUMN_begin_ns, call->entered, call->begin);
	set_integer(maker, CALL_COLUMN_end_ns, call->outcome <= CALL_DIED, call->end);
	set_integer(maker, CALL_COLUMN_elapsed_ns, timed, call->end - call->begin);
	timed &= model->sees_switches;
	set_integer(maker, CALL_COLUMN_on_cpu_ns, timed, call->times.on_cpu);
	timed &= !call->times.in[STATE_UNKNOWN];
	set_integer(maker, CALL_COLUMN_runnable_ns, timed, call->times.in[STATE_RUNNABLE]);
	set_integer(maker, CALL_COLUMN_blocked_ns, timed, call->times.in[STATE_BLOCKED]);
	set_utf8(maker, CALL_COLUMN_outcome, outcome_name(call->outcome));
	set_integer(maker, CALL_COLUMN_ret, line->has_ret, line->ret);
	set_utf8(maker, CALL_COLUMN_error,
		 line->error ? machine_error(model->machine, line->error) : NULL);
	if (maker->columns & ARGUMENT_COLUMNS)
		set_arguments(maker, line);
	end_row(maker);
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	const struct call *call = &thread->call;
	struct maker *maker = data;

	if (!host_selects(maker->host, thread))
		return;
	begin_row_of(maker, TABLE_SPANS, thread);
	set_integer(maker, SPAN_COLUMN_cpu, thread->cpu, thread->cpu ? thread->cpu->id : 0);
	set_utf8(maker, SPAN_COLUMN_state, state_name(state));
	set_name(maker, SPAN_COLUMN_call,
		 call->active && !call->cut && call->syscall ? call->syscall->name : NULL);
	set_integer(maker, SPAN_COLUMN_begin_ns, true, from);
	set_integer(maker, SPAN_COLUMN_end_ns, true, to);
	set_integer(maker, SPAN_COLUMN_duration_ns, true, to - from);
	end_row(maker);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct maker *maker = data;
	const struct host *host = maker->host;

	if (!event->class || !host_overlaps(host, event->time, event->time) ||
	    (thread ? !host_selects(host, thread) : options_narrow(host->options)))
		return;
	begin_row_of(maker, TABLE_EVENTS, thread);
	set_integer(maker, EVENT_COLUMN_cpu, event->cpu != CPU_NONE, event->cpu);
	set_name(maker, EVENT_COLUMN_name, event->name);
	set_integer(maker, EVENT_COLUMN_time_ns, true, event->time);
	if (maker->columns & BIT(EVENT_COLUMN_fields)) {
		event_format_json(text_clear(maker->texts[EVENT_COLUMN_fields]), event);
		set_utf8(maker, EVENT_COLUMN_fields, maker->texts[EVENT_COLUMN_fields]->str);
	}
	end_row(maker);
}

/* The ids of its host's processes begin at @base. */
static void make_thread(struct maker *maker, const struct thread *thread, unsigned int base)
{
	const struct model *model = maker->host->model;
	unsigned int column = NR_WHO_COLUMNS;

	begin_row_of(maker, TABLE_THREADS, thread);
	set_integer(maker, column++, true, base + thread->process->serial);
	set_name(maker, column++, cgroup_path(model, thread->cgroup));
	set_integer(maker, column++, true, MAX(thread->begin, model->from));
	set_integer(maker, column++, true, MIN(thread->end, model->to));
	set_integer(maker, column++, true, thread->times.on_cpu);
	for (int state = 0; state < STATE_IDLE; state++)
		set_integer(maker, column++, state_is_measured(model, state),
			    thread->times.in[state]);
	end_row(maker);
}

static void make_threads(struct maker *maker, unsigned int base)
{
	const GPtrArray *threads = maker->host->model->threads;

	for (unsigned int i = 0; i < threads->len; i++) {
		const struct thread *thread = threads->pdata[i];

		if (host_selects(maker->host, thread) &&
		    host_overlaps(maker->host, thread->begin, thread->end))
			make_thread(maker, thread, base);
	}
}

static void make_host(struct maker *maker)
{
	const struct host *host = maker->host;
	const s64 values[] = { host->model->from, host->model->to, host->trace->epoch,
			       host->trace->lost, trace_is_complete(host->trace) };

	begin_row(maker, TABLE_HOSTS);
	set_name(maker, 0, host->trace->host);
	for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
		set_integer(maker, 1 + i, true, values[i]);
	end_row(maker);
}

static void make_notes(struct maker *maker, const GPtrArray *notes)
{
	for (unsigned int i = 0; i < notes->len; i++) {
		begin_row(maker, TABLE_NOTES);
		set_name(maker, 0, notes->pdata[i]);
		end_row(maker);
	}
}

static unsigned int needs_of(const struct demand *demand)
{
	unsigned int needs = demand->columns[TABLE_CALLS] & ARGUMENT_COLUMNS ? NEEDS_FILES : 0;

	for (int table = TABLE_THREADS; table < NR_TABLES; table++)
		needs |= demand->tables[table] && reports[table] ? reports[table]->needs : 0;
	return needs;
}

static bool can_make(const struct host *host, enum table_id table, bool strict)
{
	const char *missing = NULL;

	if (table == TABLE_CALLS)
		missing = syscalls_report.check(host) ?:
			  host->model->track_files ? entries_check(host) : NULL;
	else if (reports[table] && reports[table]->check)
		missing = reports[table]->check(host);
	if (strict)
		host_require(host, tables[table].name, missing);
	else if (missing)
		host_leave_out(host, tables[table].name, missing);
	return !missing;
}

static void maker_start(struct maker *maker, bool strict, GPtrArray *const *parts)
{
	static const struct observer spans = { .span = on_span }, events = { .event = on_event };
	struct host *host = maker->host;

	for (int column = 0; column < MAX_TABLE_COLUMNS; column++)
		maker->texts[column] = g_string_new(NULL);
	for (int table = 0; table < NR_TABLES; table++) {
		maker->makes[table] = maker->demand->tables[table] && can_make(host, table, strict);
		if (maker->makes[table] && parts[table])
			g_ptr_array_add(parts[table], reports[table]->start(host));
	}
	if (maker->makes[TABLE_CALLS])
		entries_watch(host, maker->demand->columns[TABLE_CALLS] & ARGUMENT_COLUMNS ?
			      DETAIL_FULL : DETAIL_NONE, on_line, maker);
	if (maker->makes[TABLE_SPANS])
		model_watch(host->model, &spans, maker);
	if (maker->makes[TABLE_EVENTS])
		model_watch(host->model, &events, maker);
}

struct fleet *rows_read(const struct options *options, const struct demand *demand, bool strict,
			const struct row_sink *sink)
{
	struct fleet *fleet = fleet_open(options, needs_of(demand));
	GPtrArray *parts[NR_TABLES] = { NULL };
	static struct maker *makers;
	unsigned int base = 0;

	makers = g_new(struct maker, fleet->nr_hosts);
	for (int table = TABLE_PROCESSES; table <= TABLE_CONNECTIONS; table++)
		parts[table] = g_ptr_array_new();
	for (unsigned int i = 0; i < fleet->nr_hosts; i++) {
		makers[i] = (struct maker){ .host = &fleet->hosts[i], .demand = demand, .sink =
					    sink };
		maker_start(&makers[i], strict, parts);
	}
	fleet_read(fleet);

	for (struct maker *maker = makers; maker < makers + fleet->nr_hosts; maker++) {
		if (maker->makes[TABLE_THREADS])
			make_threads(maker, base);
		if (maker->makes[TABLE_HOSTS])
			make_host(maker);
		if (maker->makes[TABLE_PROCESSES] || !demand->tables[TABLE_PROCESSES])
			base += maker->host->model->processes->len;
	}
	for (int table = TABLE_PROCESSES; table <= TABLE_CONNECTIONS; table++) {
		if (parts[table]->len)
			reported_rows(fleet, reports[table], parts[table], table, sink);
		g_ptr_array_unref(parts[table]);
	}
	if (demand->tables[TABLE_NOTES])
		make_notes(makers, fleet->notes);
	return fleet;
}
