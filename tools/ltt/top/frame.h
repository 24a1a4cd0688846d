/* SPDX-License-Identifier: GPL-2.0 */
/* What happened in one interval. A frame has its own copy of everything, so it outlives threads. */
#ifndef LTT_TOP_FRAME_H
#define LTT_TOP_FRAME_H

#include "model/model.h"

enum view {
	VIEW_PROCESSES,
	VIEW_THREADS,
	VIEW_CGROUPS,
	VIEW_CPUS,
	VIEW_SYSCALLS,
	VIEW_FILES,
	VIEW_CONNECTIONS,
	NR_VIEWS
};

/* A row's values begin with the time in each state. */
enum value {
	VALUE_ON_CPU = NR_STATES,
	VALUE_THREADS,
	VALUE_CALLS,
	VALUE_ERRORS,
	VALUE_ELAPSED,
	VALUE_LONGEST,
	VALUE_OPENS,
	VALUE_READS,
	VALUE_READ_BYTES,
	VALUE_WRITES,
	VALUE_WRITTEN_BYTES,
	VALUE_BYTES,		/* both ways */
	NR_VALUES
};

struct row {
	u64 key;		/* with @name, it tells the rows of a view apart */
	const char *name;	/* of a cgroup, a call, a file or a socket; else "" */
	int pid;
	int id;			/* of a thread or a CPU */
	char comm[COMM_SIZE];
	bool ended;
	u64 values[NR_VALUES];
};

struct frame {
	u64 begin, end;
	s64 time_of_day;	/* at its end */
	u64 lost;
	bool unknown[NR_VALUES];	/* the kernel's events do not give these */
	GHashTable *rows[NR_VIEWS];
	GStringChunk *names;
};

struct meter;

struct meter *meter_new(struct model *model);
/* Ends the frame at the model's present, and begins the next. */
struct frame *meter_cut(struct meter *meter);
void frame_free(struct frame *frame);

#endif /* LTT_TOP_FRAME_H */
