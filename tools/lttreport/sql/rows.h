/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of the tables, from one reading of the traces. */
#ifndef LTTREPORT_ROWS_H
#define LTTREPORT_ROWS_H

#include "report/fleet.h"
#include "schema.h"

/* Only the demanded columns of @cells are valid, and only during the call. */
struct row_sink {
	void (*take)(void *data, enum table_id table, const struct cell *cells);
	void *data;
};

/* A table for which a trace lacks the events is an error if @strict, and else gets a note. */
struct fleet *rows_read(const struct options *options, const struct demand *demand, bool strict,
			const struct row_sink *sink);

#endif /* LTTREPORT_ROWS_H */
