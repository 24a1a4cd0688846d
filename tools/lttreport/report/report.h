/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_REPORT_H
#define LTTREPORT_REPORT_H

#include "options.h"
#include "output.h"

/* One reading of a trace, which any number of reports may watch. */
struct run {
	const struct options *options;
	struct trace *trace;
	struct model *model;
	GPtrArray *notes;	/* what the reader must know to trust the result */
};

struct report {
	const char *name;
	bool needs_files;
	unsigned int rows;	/* in a table for people, unless --top says; 0 for all */
	/*
	 * Why the trace is no use to it, as the names of events; or NULL. Adds
	 * notes on what it will lack.
	 */
	const char *(*check)(struct run *run);
	/* Starts to watch the model, and returns what print() is given. */
	void *(*start)(struct run *run);
	void (*print)(void *data, struct output *out);
};

extern const struct report time_report, syscalls_report, files_report, procs_report,
	stalls_report, info_report;

void report_main(const struct report *report, const struct options *options);
void log_main(const struct options *options);

void run_open(struct run *run, const struct options *options, bool track_files);
void run_read(struct run *run);
void run_note(struct run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Notes @effect if any of the events, which end with EV_OTHER, was not recorded. */
void run_want(struct run *run, const char *effect, ...);
/* Dies of what check() found. */
void run_require(const struct run *run, const char *report, const char *missing);
/* The notes from number @first on, to stderr. */
void run_warn(const struct run *run, unsigned int first);
/* The facts that every JSON object starts with. */
void run_put_summary(const struct run *run, struct output *out);

static inline bool run_selects(const struct run *run, const struct thread *thread)
{
	return !(run->options->given & (OPT_PID | OPT_COMM)) ||
	       options_select(run->options, thread);
}

static inline bool run_overlaps(const struct run *run, u64 begin, u64 end)
{
	return end >= run->model->from && begin <= run->model->to;
}

/* Whether to count something that @thread does at @time. */
static inline bool run_counts(const struct run *run, const struct thread *thread, u64 time)
{
	return run_overlaps(run, time, time) && run_selects(run, thread);
}

#endif /* LTTREPORT_REPORT_H */
