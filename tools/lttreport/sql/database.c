// SPDX-License-Identifier: GPL-2.0
#include "database.h"

void database_die(sqlite3 *db)
{
	const int code = sqlite3_errcode(db);
	const char *path = sqlite3_db_filename(db, "main");

	if (code != SQLITE_FULL && code != SQLITE_IOERR && code != SQLITE_CANTOPEN)
		die("%s", sqlite3_errmsg(db));
	die("cannot write %s: %s", path && *path ? path : "a temporary file in TMPDIR",
	    sqlite3_errmsg(db));
}

void database_run(sqlite3 *db, const char *sql)
{
	if (sqlite3_exec(db, sql, NULL, NULL, NULL))
		database_die(db);
}

sqlite3 *database_open(const char *path)
{
	sqlite3 *db;

	/* Counting its allocations takes a lock for each. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
			    SQLITE_OPEN_NOMUTEX, NULL))
		database_die(db);
	/* A misspelt "column" must be an error, and not a string. */
	sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	database_run(db, "PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = -16000");
	return db;
}

sqlite3_stmt *database_prepare(sqlite3 *db, const char *sql)
{
	sqlite3_stmt *statement;

	if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL))
		database_die(db);
	return statement;
}

bool database_step(sqlite3_stmt *statement)
{
	const int result = sqlite3_step(statement);

	if (result != SQLITE_ROW && result != SQLITE_DONE)
		database_die(sqlite3_db_handle(statement));
	return result == SQLITE_ROW;
}
