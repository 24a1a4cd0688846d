/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_LINE_H
#define LTTREPORT_LINE_H

#include "entries.h"

/* Writes entries of the log. */
struct printer {
	FILE *file;
	const struct options *options;
	struct output *json;	/* within a table, or for lines; NULL for text */
	GString *text;
	unsigned int host_width;	/* 0 for no such column */
};

const char *outcome_name(enum call_outcome outcome);
/* Appends what follows the equals sign. It is safe to print. */
void line_result(GString *text, const struct host *host, const struct line *line);
void line_write(struct printer *printer, const struct host *host, const struct line *line);

#endif /* LTTREPORT_LINE_H */
