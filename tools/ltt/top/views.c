// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <time.h>

#include "output/text.h"
#include "views.h"

#define PID_COLUMN	{ "pid", "PID", KIND_PID, 0 }
#define COMM_COLUMN	{ "comm", "COMM", KIND_COMM, 0 }
#define ENDED_COLUMN	{ "ended", NULL, KIND_ENDED, 0 }
#define ERRORS_COLUMN	{ "errors", "ERRORS", KIND_COUNT, VALUE_ERRORS }
#define BYTES_COLUMN	{ "bytes", "BYTES", KIND_BYTES, VALUE_BYTES }
#define UNKNOWN_COLUMN	{ "unknown_ns", "UNKNOWN", KIND_MILLIS, STATE_UNKNOWN }
#define RUNNING_COLUMNS							\
	{ "on_cpu_ns", "CPU%", KIND_SHARE, VALUE_ON_CPU },		\
	{ "user_ns", "USER", KIND_MILLIS, STATE_USER },			\
	{ "syscall_ns", "SYSCALL", KIND_MILLIS, STATE_SYSCALL },	\
	{ "fault_ns", "FAULT", KIND_MILLIS, STATE_FAULT },		\
	{ "irq_ns", "IRQ", KIND_MILLIS, STATE_IRQ },			\
	{ "softirq_ns", "SOFTIRQ", KIND_MILLIS, STATE_SOFTIRQ },	\
	{ "other_kernel_ns", "OTHER", KIND_MILLIS, STATE_OTHER_KERNEL }
#define THREAD_COLUMNS							\
	RUNNING_COLUMNS,						\
	{ "runnable_ns", "RUNNABLE", KIND_MILLIS, STATE_RUNNABLE },	\
	{ "blocked_ns", "BLOCKED", KIND_MILLIS, STATE_BLOCKED },	\
	UNKNOWN_COLUMN

static const struct column processes[] = {
	PID_COLUMN, { "threads", "THR", KIND_COUNT, VALUE_THREADS }, THREAD_COLUMNS, ENDED_COLUMN,
	COMM_COLUMN, { }
};

static const struct column threads[] = {
	{ "tid", "TID", KIND_ID, 0 }, PID_COLUMN, THREAD_COLUMNS, ENDED_COLUMN, COMM_COLUMN, { }
};

static const struct column cgroups[] = {
	THREAD_COLUMNS, { "path", "PATH", KIND_NAME, 0 }, { }
};

static const struct column cpus[] = {
	{ "cpu", "CPU", KIND_ID, 0 }, RUNNING_COLUMNS, UNKNOWN_COLUMN,
	{ "idle_ns", "IDLE", KIND_MILLIS, STATE_IDLE }, { }
};

static const struct column syscalls[] = {
	PID_COLUMN, COMM_COLUMN,
	{ "count", "COUNT", KIND_COUNT, VALUE_CALLS }, ERRORS_COLUMN,
	{ "on_cpu_ns", "ON CPU", KIND_DURATION, VALUE_ON_CPU },
	{ "elapsed_ns", "ELAPSED", KIND_DURATION, VALUE_ELAPSED },
	{ "max_ns", "MAX", KIND_DURATION, VALUE_LONGEST },
	{ "name", "SYSCALL", KIND_NAME, 0 }, { }
};

static const struct column files[] = {
	PID_COLUMN, COMM_COLUMN, BYTES_COLUMN,
	{ "opens", "OPENS", KIND_COUNT, VALUE_OPENS },
	{ "reads", "READS", KIND_COUNT, VALUE_READS },
	{ "read_bytes", "READ", KIND_BYTES, VALUE_READ_BYTES },
	{ "writes", "WRITES", KIND_COUNT, VALUE_WRITES },
	{ "written_bytes", "WRITTEN", KIND_BYTES, VALUE_WRITTEN_BYTES }, ERRORS_COLUMN,
	{ "path", "FILE", KIND_NAME, 0 }, { }
};

static const struct column connections[] = {
	PID_COLUMN, COMM_COLUMN, BYTES_COLUMN,
	{ "sent_bytes", "SENT", KIND_BYTES, VALUE_WRITTEN_BYTES },
	{ "received_bytes", "RECEIVED", KIND_BYTES, VALUE_READ_BYTES }, ERRORS_COLUMN,
	{ "socket", "SOCKET", KIND_NAME, 0 }, { }
};

const struct view_layout views[NR_VIEWS] = {
	[VIEW_PROCESSES] = { "processes", "Processes (ms)", processes, "CPU%" },
	[VIEW_THREADS] = { "threads", "Threads (ms)", threads, "CPU%" },
	[VIEW_CGROUPS] = { "cgroups", "Cgroups (ms)", cgroups, "CPU%" },
	[VIEW_CPUS] = { "cpus", "CPUs (ms)", cpus, "CPU" },
	[VIEW_SYSCALLS] = { "syscalls", "Syscalls", syscalls, "ON CPU" },
	[VIEW_FILES] = { "files", "Files", files, "BYTES" },
	[VIEW_CONNECTIONS] = { "connections", "Connections", connections, "BYTES" },
};

const struct column *view_column(enum view view, const char *name)
{
	const struct column *share = NULL;

	for (const struct column *column = views[view].columns; column->key; column++) {
		if (column->heading && (!g_ascii_strcasecmp(column->heading, name) ||
					!g_ascii_strcasecmp(column->key, name)))
			return column;
		share = column->kind == KIND_SHARE ? column : share;
	}
	return g_ascii_strcasecmp(name, "cpu") ? NULL : share;
}

void choice_init(struct choice *choice)
{
	*choice = (struct choice){ .filter = "" };
	for (int view = 0; view < NR_VIEWS; view++)
		choice->order[view] = view_column(view, views[view].order);
}

/* Amounts go from the largest down, and names and ids from the first up. */
static int by_column(const void *a, const void *b, void *data)
{
	const struct row *x = *(struct row *const *)a, *y = *(struct row *const *)b;
	const struct column *column = data;
	int order = 0;

	if (column->kind >= KIND_COUNT)
		order = compare(y->values[column->value], x->values[column->value]);
	else if (column->kind == KIND_ID)
		order = compare(x->id, y->id);
	else if (column_is_text(column))
		order = column->kind == KIND_COMM ? strcmp(x->comm, y->comm) :
			strcmp(x->name, y->name);
	return order ?: compare(x->pid, y->pid) ?: compare(x->key, y->key) ?:
	       strcmp(x->name, y->name);
}

static int by_column_reversed(const void *a, const void *b, void *column)
{
	return -by_column(a, b, column);
}

static bool is_chosen(const struct row *row, enum view view, const struct choice *choice)
{
	char pid[16];

	if (choice->pid && row->pid != choice->pid && view != VIEW_CGROUPS && view != VIEW_CPUS)
		return false;
	if (!*choice->filter || view == VIEW_CPUS)
		return true;
	snprintf(pid, sizeof(pid), "%d", row->pid);
	return strcasestr(row->comm, choice->filter) || strcasestr(row->name, choice->filter) ||
	       !strcmp(pid, choice->filter);
}

GPtrArray *view_rows(const struct frame *frame, enum view view, const struct choice *choice)
{
	GPtrArray *rows = g_ptr_array_new();
	GHashTableIter iter;
	void *row;

	g_hash_table_iter_init(&iter, frame->rows[view]);
	while (g_hash_table_iter_next(&iter, &row, NULL))
		if (is_chosen(row, view, choice))
			g_ptr_array_add(rows, row);
	g_ptr_array_sort_with_data(rows, choice->reversed ? by_column_reversed : by_column,
				   (void *)choice->order[view]);
	return rows;
}

static const char *text_of(const struct row *row, const struct column *column)
{
	const char *text = column->kind == KIND_COMM ? row->comm : row->name;

	return *text ? text : NULL;
}

static s64 number_of(const struct frame *frame, const struct row *row, const struct column *column)
{
	if (column->kind < KIND_COUNT)
		return column->kind == KIND_PID ? row->pid : row->id;
	return frame->unknown[column->value] ? -1 : (s64)row->values[column->value];
}

void cell_format(GString *out, const struct frame *frame, const struct row *row,
		 const struct column *column)
{
	const s64 number = number_of(frame, row, column);

	text_clear(out);
	if (column_is_text(column)) {
		text_escape(out, text_of(row, column) ?: "-");
		text_add(out, row->ended ? " (ended)" : "");
	} else if (number < 0) {
		text_add(out, "-");
	} else if (column->kind == KIND_BYTES) {
		text_bytes(out, number);
	} else if (column->kind == KIND_DURATION) {
		text_duration(out, number);
	} else if (column->kind == KIND_MILLIS) {
		text_fixed(out, (number + NSEC_PER_MSEC / 20) / (NSEC_PER_MSEC / 10), number ? 1 :
			   0);
	} else if (column->kind == KIND_SHARE) {
		text_fixed(out, llrint(1000.0 * number / MAX(frame->end - frame->begin, 1)), 1);
	} else {
		text_int(out, number);
	}
}

void headline_format(GString *out, const struct frame *frame)
{
	const time_t seconds = frame->time_of_day / (s64)NSEC_PER_SEC;
	u64 sums[NR_VALUES] = { 0 }, all = 0;
	const struct row *cpu;
	GHashTableIter iter;
	struct tm tm;

	g_hash_table_iter_init(&iter, frame->rows[VIEW_CPUS]);
	while (g_hash_table_iter_next(&iter, (void **)&cpu, NULL)) {
		for (int value = 0; value < NR_VALUES; value++)
			sums[value] += cpu->values[value];
		all += frame->end - frame->begin;
	}
	localtime_r(&seconds, &tm);
	g_string_printf(out, "%02d:%02d:%02d  ", tm.tm_hour, tm.tm_min, tm.tm_sec);
	text_duration(out, frame->end - frame->begin);
	if (frame->lost)
		g_string_append_printf(out, "  %llu EVENTS LOST", frame->lost);
	all = MAX(all, 1);
	g_string_append_printf(out,
			       "  CPUs: %.1f%% user, %.1f%% kernel, %.1f%% idle, %.1f%% unknown",
			       100.0 * sums[STATE_USER] / all,
			       100.0 * (sums[VALUE_ON_CPU] - sums[STATE_USER]) / all,
			       100.0 * sums[STATE_IDLE] / all, 100.0 * sums[STATE_UNKNOWN] / all);
}

static void put_cell(struct output *out, GString *text, const struct frame *frame,
		     const struct row *row, const struct column *column)
{
	const s64 number = number_of(frame, row, column);

	if (column->kind == KIND_ENDED) {
		put_bool(out, column->key, NULL, row->ended);
		return;
	}
	cell_format(text, frame, row, column);
	if (column_is_text(column)) {
		put_text(out, column->key, NULL, text_of(row, column));
		put_escaped(out, NULL, column->heading, text->str);
	} else {
		put_int(known_if(out, number >= 0), column->key, NULL, number);
		put_number(out, NULL, column->heading, text->str);
	}
}

void view_put(struct output *out, const struct frame *frame, enum view view,
	      const struct choice *choice)
{
	g_autoptr(GPtrArray) rows = view_rows(frame, view, choice);
	g_autoptr(GString) text = g_string_new(NULL);

	table_begin(out, views[view].name, views[view].title);
	for (unsigned int i = 0; i < rows->len; i++) {
		if (!table_row(out))
			continue;
		for (const struct column *column = views[view].columns; column->key; column++)
			put_cell(out, text, frame, rows->pdata[i], column);
	}
	table_end(out);
}
