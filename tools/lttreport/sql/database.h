/* SPDX-License-Identifier: GPL-2.0 */
/* SQLite, where any failure ends the program. */
#ifndef LTTREPORT_DATABASE_H
#define LTTREPORT_DATABASE_H

#include <sqlite3.h>

#include "util.h"

/* With @path "", it is in a temporary file once it has outgrown the cache. */
sqlite3 *database_open(const char *path);
_Noreturn void database_die(sqlite3 *db);
void database_run(sqlite3 *db, const char *sql);
sqlite3_stmt *database_prepare(sqlite3 *db, const char *sql);
/* Whether there is a row. */
bool database_step(sqlite3_stmt *statement);

#endif /* LTTREPORT_DATABASE_H */
