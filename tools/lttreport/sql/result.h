/* SPDX-License-Identifier: GPL-2.0 */
/* A query's result as a table, as JSON or as CSV. */
#ifndef LTTREPORT_RESULT_H
#define LTTREPORT_RESULT_H

#include "database.h"
#include "report/fleet.h"

/* @statement has been stepped once, and @has_row is what came of that. */
void result_print(const struct fleet *fleet, sqlite3_stmt *statement, bool has_row);

#endif /* LTTREPORT_RESULT_H */
