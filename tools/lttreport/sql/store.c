// SPDX-License-Identifier: GPL-2.0
#include "store.h"

struct store {
	const struct demand *demand;
	sqlite3_stmt *inserts[NR_TABLES];
};

static sqlite3_stmt *prepare_insert(sqlite3 *db, const struct table *table, u32 columns)
{
	g_autoptr(GString) sql = g_string_new(NULL);

	g_string_printf(sql, "INSERT INTO %s VALUES (", table->name);
	for (int i = 0; table->columns[i].name; i++)
		text_add(text_add(sql, i ? ", " : ""), columns >> i & 1 ? "?" : "NULL");
	return database_prepare(db, text_add(sql, ")")->str);
}

static void insert(void *data, enum table_id table, const struct cell *cells)
{
	const struct store *store = data;
	sqlite3_stmt *statement = store->inserts[table];
	int parameter = 0;

	for (int i = 0; tables[table].columns[i].name; i++) {
		if (!(store->demand->columns[table] >> i & 1))
			continue;
		if (cells[i].kind == CELL_INTEGER)
			sqlite3_bind_int64(statement, ++parameter, cells[i].integer);
		else if (cells[i].kind == CELL_TEXT)
			sqlite3_bind_text(statement, ++parameter, cells[i].text, -1, SQLITE_STATIC);
		else
			sqlite3_bind_null(statement, ++parameter);
	}
	database_step(statement);
	sqlite3_reset(statement);
}

struct fleet *store_fill(sqlite3 *db, const struct options *options, const struct demand *demand,
			 bool strict)
{
	struct store store = { .demand = demand };
	struct fleet *fleet;

	database_run(db, "BEGIN");
	for (int table = 0; table < NR_TABLES; table++) {
		g_autofree char *declaration = table_declaration(&tables[table]);

		database_run(db, declaration);
		store.inserts[table] = prepare_insert(db, &tables[table], demand->columns[table]);
	}
	fleet = rows_read(options, demand, strict, &(struct row_sink){ insert, &store });
	for (int table = 0; table < NR_TABLES; table++)
		sqlite3_finalize(store.inserts[table]);
	database_run(db, "COMMIT");
	return fleet;
}
