// SPDX-License-Identifier: GPL-2.0
/* lttreport sql: one query over the tables. */
#include <errno.h>

#include "result.h"
#include "scan.h"
#include "sql.h"
#include "store.h"

/* SQLite's own limit is a thousand times this. */
#define MAX_QUERY	(1 << 20)

static char *read_query(void)
{
	char *query = g_malloc0(MAX_QUERY + 1);
	const size_t length = fread(query, 1, MAX_QUERY + 1, stdin);

	if (ferror(stdin))
		die("cannot read the query: %s", strerror(errno));
	if (length > MAX_QUERY)
		die("the query is longer than the limit of 1 MiB");
	if (strlen(query) < length)
		die("the query is not text in UTF-8: it has a NUL byte");
	return query;
}

static _Noreturn void die_of_query(sqlite3 *db)
{
	const char *message = sqlite3_errmsg(db);

	warn("%s%s", message, strstr(message, "no such ") ?
	     "; text goes in 'single quotes', and 'lttreport sql --help' lists the tables" : "");
	exit(EXIT_USAGE);
}

static sqlite3_stmt *prepare_query(sqlite3 *db, const char *query)
{
	sqlite3_stmt *statement, *second;
	const char *rest;

	if (sqlite3_prepare_v2(db, query, -1, &statement, &rest))
		die_of_query(db);
	if (!statement)
		die_usage("the query is empty");
	if (sqlite3_prepare_v2(db, rest, -1, &second, NULL) || second)
		die_usage("give one statement; WITH can name a part of it");
	if (!sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement))
		die_usage("the query must be a SELECT; 'export --format sqlite' gives a database that can be changed");
	return statement;
}

void sql_main(const struct options *given)
{
	static struct options options;
	struct scan scan = { .options = &options };
	g_autofree char *query = NULL;
	sqlite3_stmt *statement;
	bool has_row;
	sqlite3 *db;

	options = *given;
	if (!options.directories[1])
		die_usage("'sql' needs a query, and then the directory of a trace");
	if (g_file_test(*options.directories, G_FILE_TEST_IS_DIR))
		die_usage("the query must come before the directory");
	if ((options.given & OPT_JSON) && (options.given & OPT_CSV))
		die_usage("choose --json or --csv");
	query = strcmp(*options.directories, "-") ? g_strdup(*options.directories) : read_query();
	options.directories++;

	db = scan_open(&scan);
	statement = prepare_query(db, query);
	if (!scan_suits(db, query)) {
		sqlite3_finalize(statement);
		sqlite3_close(db);
		db = database_open("");
		scan.fleet = store_fill(db, &options, &scan.demand, true);
		statement = prepare_query(db, query);
	}
	has_row = database_step(statement);
	/* It had no need to look, as with LIMIT 0. */
	result_print(scan.fleet ?: fleet_open(&options, 0), statement, has_row);
	sqlite3_finalize(statement);
	sqlite3_close(db);
}

void sql_list_tables(void)
{
	enum { INDENT = 15, WIDTH = 80 };

	puts("\nQUERY is a SELECT, or - to read one from standard input. The tables and their columns:");
	for (int table = 0; table < NR_TABLES; table++) {
		int used = printf("\n   %-*s", INDENT - 3, tables[table].name);

		for (const struct table_column *column = tables[table].columns; column->name;
		     column++) {
			if (used + strlen(column->name) >= WIDTH)
				used = printf("\n%*s", INDENT, "");
			used += printf(" %s", column->name);
		}
	}
	putchar('\n');
}
