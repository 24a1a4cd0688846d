/* SPDX-License-Identifier: GPL-2.0 */
/* What each program did in a trace, under names that are the same in another run. */
#ifndef LTTREPORT_PROGRAMS_H
#define LTTREPORT_PROGRAMS_H

#include "fleet.h"

/* Of one syscall. The times do not overlap with each other, or with the program's other states. */
struct call_sums {
	u64 count, errors;
	u64 own;	/* in the kernel, or blocked on something that no other thread decides */
	u64 waiting;	/* blocked until another thread acts, or a message comes */
	u64 sleeping;	/* for a time that it asked for */
	GHashTable *by_error;	/* counts, as u64s, by name */
	GHashTable *by_file;	/* own time, likewise */
};

struct file_sums {
	u64 calls, bytes;
};

struct program {
	const char *name;
	struct times times;
	u64 blocked_in_faults;
	u64 slept_on;		/* in sleeps that reach past an end of the trace */
	bool kernel;
	bool resident;		/* one of its threads is older than the trace */
	GHashTable *calls;	/* by name */
	GHashTable *files;	/* likewise */
};

/* Reads the fleet. Returns its programs by name, as one set for all hosts. */
GHashTable *programs_read(struct fleet *fleet);

#endif /* LTTREPORT_PROGRAMS_H */
