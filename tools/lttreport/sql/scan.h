/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tables as SQLite's virtual tables. Preparing a query on them tells what it
 * needs of the trace. Running it there is fast, if it goes through just one table once.
 */
#ifndef LTTREPORT_SCAN_H
#define LTTREPORT_SCAN_H

#include "database.h"
#include "rows.h"

struct scan {
	const struct options *options;
	struct demand demand;	/* of the statements that have been prepared */
	struct fleet *fleet;	/* NULL until one has read the trace */
};

/* A database with those tables. @scan must last as long. */
sqlite3 *scan_open(struct scan *scan);
/* Whether @query can be run on them. */
bool scan_suits(sqlite3 *db, const char *query);

#endif /* LTTREPORT_SCAN_H */
