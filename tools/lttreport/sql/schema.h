/* SPDX-License-Identifier: GPL-2.0 */
/* The tables that SQL sees. docs/sql.md describes each column. */
#ifndef LTTREPORT_SCHEMA_H
#define LTTREPORT_SCHEMA_H

#include "util.h"

enum table_id {
	TABLE_CALLS,
	TABLE_SPANS,
	TABLE_EVENTS,
	TABLE_THREADS,
	TABLE_PROCESSES,
	TABLE_FILES,
	TABLE_CONNECTIONS,
	TABLE_HOSTS,
	TABLE_NOTES,
	NR_TABLES
};

/*
 * X(name, type, few). @few says that a column has no more values than the
 * trace has threads, so that memory can hold a group for each.
 */
#define WHO_COLUMNS(X)								\
	X(host, TEXT, true) X(thread_id, INTEGER, true) X(tid, INTEGER, true)	\
	X(pid, INTEGER, true) X(comm, TEXT, true)

#define CALL_COLUMNS(X)								\
	WHO_COLUMNS(X) X(name, TEXT, true) X(abi, TEXT, true)			\
	X(begin_ns, INTEGER, false) X(end_ns, INTEGER, false)			\
	X(elapsed_ns, INTEGER, false) X(on_cpu_ns, INTEGER, false)		\
	X(runnable_ns, INTEGER, false) X(blocked_ns, INTEGER, false)		\
	X(outcome, TEXT, true) X(ret, INTEGER, false) X(error, TEXT, true)	\
	X(path, TEXT, false) X(args, TEXT, false) X(arguments, TEXT, false)	\
	X(arg0, INTEGER, false) X(arg1, INTEGER, false) X(arg2, INTEGER, false)	\
	X(arg3, INTEGER, false) X(arg4, INTEGER, false) X(arg5, INTEGER, false)

#define SPAN_COLUMNS(X)								\
	WHO_COLUMNS(X) X(cpu, INTEGER, true) X(state, TEXT, true)		\
	X(call, TEXT, true) X(begin_ns, INTEGER, false)				\
	X(end_ns, INTEGER, false) X(duration_ns, INTEGER, false)

#define EVENT_COLUMNS(X)							\
	WHO_COLUMNS(X) X(cpu, INTEGER, true) X(name, TEXT, true)		\
	X(time_ns, INTEGER, false) X(fields, TEXT, false)

#define WHO_ID(name, type, few)		WHO_##name,
#define CALL_ID(name, type, few)	CALL_COLUMN_##name,
#define SPAN_ID(name, type, few)	SPAN_COLUMN_##name,
#define EVENT_ID(name, type, few)	EVENT_COLUMN_##name,

enum { WHO_COLUMNS(WHO_ID) NR_WHO_COLUMNS };
enum { CALL_COLUMNS(CALL_ID) };
enum { SPAN_COLUMNS(SPAN_ID) };
enum { EVENT_COLUMNS(EVENT_ID) };

#define MAX_TABLE_COLUMNS	32

struct table {
	const char *name;
	const struct table_column {
		const char *name;	/* NULL after the last */
		const char *type;
		bool few;
	} *columns;
};

extern const struct table tables[NR_TABLES];

/* Its CREATE TABLE statement, for g_free(). */
char *table_declaration(const struct table *table);

/* A value in a row. Text is valid UTF-8. */
struct cell {
	enum { CELL_NULL, CELL_INTEGER, CELL_TEXT } kind;
	union {
		s64 integer;
		const char *text;
	};
};

/* Which tables and columns are wanted. Bit N stands for column N. */
struct demand {
	bool tables[NR_TABLES];
	u32 columns[NR_TABLES];
};

#endif /* LTTREPORT_SCHEMA_H */
