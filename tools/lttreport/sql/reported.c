// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "database.h"
#include "reported.h"

static char *report_as_json(const struct fleet *fleet, const struct report *report,
			    const GPtrArray *parts)
{
	struct output *out;
	size_t size;
	char *json;
	FILE *file = open_memstream(&json, &size);

	if (!file)
		die("out of memory");
	out = output_open(file, OUTPUT_JSON, 0, 0);
	report->print(fleet, parts, out);
	output_close(out);
	if (fclose(file))
		die("out of memory");
	return json;
}

static sqlite3_stmt *prepare_reading(sqlite3 *db, const struct table *table)
{
	g_autoptr(GString) sql = g_string_new("SELECT");

	for (const struct table_column *column = table->columns; column->name; column++)
		g_string_append_printf(sql, "%s json_extract(value, '$.%s')",
				       column == table->columns ? "" : ",", column->name);
	g_string_append_printf(sql, " FROM json_each(?, '$.%s')", table->name);
	return database_prepare(db, sql->str);
}

void reported_rows(const struct fleet *fleet, const struct report *report, const GPtrArray *parts,
		   enum table_id table, const struct row_sink *sink)
{
	sqlite3 *db = database_open(":memory:");
	sqlite3_stmt *rows = prepare_reading(db, &tables[table]);
	struct cell cells[MAX_TABLE_COLUMNS];

	if (sqlite3_bind_text(rows, 1, report_as_json(fleet, report, parts), -1, free))
		die("the table %s would be over SQLite's limit of 1 GB; choose a part with --begin and --end",
		    tables[table].name);
	while (database_step(rows)) {
		for (int i = 0; i < sqlite3_column_count(rows); i++) {
			const int type = sqlite3_column_type(rows, i);

			cells[i].kind = type == SQLITE_NULL ? CELL_NULL :
					type == SQLITE_TEXT ? CELL_TEXT : CELL_INTEGER;
			if (type == SQLITE_TEXT)
				cells[i].text = (const char *)sqlite3_column_text(rows, i);
			else
				cells[i].integer = sqlite3_column_int64(rows, i);
		}
		sink->take(sink->data, table, cells);
	}
	sqlite3_finalize(rows);
	sqlite3_close(db);
}
