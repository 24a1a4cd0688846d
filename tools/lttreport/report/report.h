/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_REPORT_H
#define LTTREPORT_REPORT_H

#include "missing.h"

/* A report watches each host by itself, and brings them together only to print. */
struct report {
	const char *name;
	unsigned int needs;	/* the bits of enum needs */
	unsigned int rows;	/* in a table for people, unless --top says; 0 for all */
	/*
	 * Why the trace is no use to it, as the names of events; or NULL. Adds
	 * notes on what it will lack.
	 */
	const char *(*check)(const struct host *host);
	/* Starts to watch the model, and returns that host's part. */
	void *(*start)(struct host *host);
	void (*print)(const struct fleet *fleet, const GPtrArray *parts, struct output *out);
};

extern const struct report time_report, syscalls_report, files_report, net_report, procs_report,
	stalls_report, info_report;

void report_main(const struct report *report, const struct options *options);
void log_main(const struct options *options);
void critical_main(const struct options *options);
/* As a report's check(). */
const char *critical_check(const struct host *host);
/* The longest-lived thread that the options select, or else the recorded command; or NULL. */
const struct thread *critical_subject(const struct host *host);

/* A part for syscalls_report.print() that does not watch the model, but is told of each call. */
struct syscalls *syscalls_new(struct host *host);
void syscalls_count(struct syscalls *syscalls, const struct thread *thread,
		    const struct call *call);

#endif /* LTTREPORT_REPORT_H */
