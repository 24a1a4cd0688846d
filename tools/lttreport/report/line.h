/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_LINE_H
#define LTTREPORT_LINE_H

#include "call_text.h"
#include "fleet.h"

/* An entry of the log. */
struct line {
	const char *kind;
	const struct thread *thread;	/* NULL for a gap */
	u64 time;
	const char *name, *abi;
	const char *args, *path;
	const struct call *call;
	bool has_ret;
	s64 ret;
	int error;
	const struct call_text *text;	/* NULL unless it is a call */
	const struct file *result;
	int global_pid;			/* of a result that is an id in another namespace */
};

/* Writes entries to standard output. */
struct printer {
	bool raw, failed_only;
	struct output *json;	/* within a table; NULL for text */
	GString *text;
	unsigned int host_width;	/* 0 for no such column */
};

/* With @frame, the line is a remark, and its args are all of its text. */
void line_write(struct printer *printer, const struct host *host, const struct line *line,
		const char *frame);

#endif /* LTTREPORT_LINE_H */
