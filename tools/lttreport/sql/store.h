/* SPDX-License-Identifier: GPL-2.0 */
/* The rows in ordinary tables of a database. */
#ifndef LTTREPORT_STORE_H
#define LTTREPORT_STORE_H

#include "database.h"
#include "rows.h"

/* Creates every table in @db, and fills what is demanded. @strict is as for rows_read(). */
struct fleet *store_fill(sqlite3 *db, const struct options *options, const struct demand *demand,
			 bool strict);

#endif /* LTTREPORT_STORE_H */
