// SPDX-License-Identifier: GPL-2.0
#include "schema.h"

#define COLUMN(name, type, few)	{ #name, #type, few },
#define INTEGER(name)		{ #name, "INTEGER", false }
#define TEXT(name)		{ #name, "TEXT", false }

static const struct table_column calls[] = { CALL_COLUMNS(COLUMN) { } };
static const struct table_column spans[] = { SPAN_COLUMNS(COLUMN) { } };
static const struct table_column events[] = { EVENT_COLUMNS(COLUMN) { } };

/* In the order in which rows.c fills them. */
static const struct table_column threads[] = {
	WHO_COLUMNS(COLUMN)
	INTEGER(process_id), TEXT(cgroup), INTEGER(begin_ns), INTEGER(end_ns),
	INTEGER(on_cpu_ns), INTEGER(user_ns), INTEGER(syscall_ns), INTEGER(fault_ns),
	INTEGER(irq_ns), INTEGER(softirq_ns), INTEGER(other_kernel_ns), INTEGER(runnable_ns),
	INTEGER(blocked_ns), INTEGER(unknown_ns), { }
};

static const struct table_column hosts[] = {
	TEXT(host), INTEGER(begin_ns), INTEGER(end_ns), INTEGER(epoch_offset_ns), INTEGER(lost),
	INTEGER(complete), { }
};

static const struct table_column notes[] = { TEXT(note), { } };

/* These have the names of the keys in their reports' JSON. */
static const struct table_column processes[] = {
	TEXT(host), INTEGER(id), INTEGER(parent_id), INTEGER(pid), INTEGER(ppid), TEXT(comm),
	INTEGER(forked), INTEGER(begin_ns), INTEGER(duration_ns), INTEGER(on_cpu_ns),
	INTEGER(threads), INTEGER(uid), INTEGER(euid), TEXT(cgroup), TEXT(status),
	INTEGER(exit_code), TEXT(signal), TEXT(exe), TEXT(script), TEXT(argv),
	INTEGER(argv_truncated), { }
};

static const struct table_column files[] = {
	TEXT(host), INTEGER(pid), TEXT(comm), TEXT(path), INTEGER(opens), INTEGER(reads),
	INTEGER(read_bytes), INTEGER(writes), INTEGER(written_bytes), INTEGER(errors),
	INTEGER(elapsed_ns), { }
};

static const struct table_column connections[] = {
	TEXT(host), INTEGER(pid), TEXT(comm), INTEGER(ino), TEXT(protocol), TEXT(local),
	TEXT(peer), INTEGER(peer_pid), TEXT(peer_comm), TEXT(role), INTEGER(sent_bytes),
	INTEGER(received_bytes), INTEGER(begin_ns), INTEGER(duration_ns), TEXT(result), { }
};

const struct table tables[NR_TABLES] = {
	[TABLE_CALLS] = { "calls", calls },
	[TABLE_SPANS] = { "spans", spans },
	[TABLE_EVENTS] = { "events", events },
	[TABLE_THREADS] = { "threads", threads },
	[TABLE_PROCESSES] = { "processes", processes },
	[TABLE_FILES] = { "files", files },
	[TABLE_CONNECTIONS] = { "connections", connections },
	[TABLE_HOSTS] = { "hosts", hosts },
	[TABLE_NOTES] = { "notes", notes },
};

char *table_declaration(const struct table *table)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "CREATE TABLE %s (", table->name);
	for (const struct table_column *column = table->columns; column->name; column++)
		g_string_append_printf(text, "%s\n  %s %s", column == table->columns ? "" : ",",
				       column->name, column->type);
	return g_string_free(g_string_append(text, "\n)"), false);
}
