// SPDX-License-Identifier: GPL-2.0
#include "scan.h"
#include "sorter.h"

#define ROWS_GUESSED	1000000

struct virtual_table {
	sqlite3_vtab base;
	struct scan *scan;
	enum table_id id;
	struct sorter *sorter;	/* NULL until it is first read */
};

struct cursor {
	sqlite3_vtab_cursor base;
	struct sorter *sorter;
	const struct cell *cells;
	s64 number;
};

/* Each table is a module of its own name, which SQLite then offers as a table. */
static int table_connect(sqlite3 *db, void *scan, int argc, const char *const *argv,
			 sqlite3_vtab **result, char **error)
{
	struct virtual_table *table = g_new0(struct virtual_table, 1);
	g_autofree char *declaration = NULL;

	table->scan = scan;
	while (strcmp(tables[table->id].name, argv[0]))
		table->id++;
	declaration = table_declaration(&tables[table->id]);
	*result = &table->base;
	return sqlite3_declare_vtab(db, declaration);
}

static int table_disconnect(sqlite3_vtab *base)
{
	g_clear_pointer(&((struct virtual_table *)base)->sorter, sorter_free);
	g_free(base);
	return SQLITE_OK;
}

/* The plan has a letter for each column to sort by: 'A' for the first, or 'a' to descend. */
static int table_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
	struct virtual_table *table = (struct virtual_table *)base;
	char plan[MAX_TABLE_COLUMNS + 1] = "";

	table->scan->demand.tables[table->id] = true;
	table->scan->demand.columns[table->id] |= info->colUsed;
	info->estimatedCost = ROWS_GUESSED;
	info->estimatedRows = ROWS_GUESSED;
	for (int i = 0; i < info->nOrderBy; i++) {
		const int column = info->aOrderBy[i].iColumn;

		if (i == MAX_TABLE_COLUMNS || column < 0 || !tables[table->id].columns[column].few)
			return SQLITE_OK;
		plan[i] = (info->aOrderBy[i].desc ? 'a' : 'A') + column;
	}
	info->idxStr = sqlite3_mprintf("%s", plan);
	info->needToFreeIdxStr = true;
	info->orderByConsumed = info->nOrderBy && info->idxStr;
	return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
	*result = g_malloc0(sizeof(struct cursor));
	return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *cursor)
{
	g_free(cursor);
	return SQLITE_OK;
}

static void take_row(void *sorter, enum table_id table, const struct cell *cells)
{
	sorter_add(sorter, cells);
}

static void table_fill(struct virtual_table *table, const char *plan)
{
	struct scan *scan = table->scan;
	struct demand demand = { 0 };
	struct ordering ordering = { 0 };

	for (; plan && *plan; plan++, ordering.count++) {
		ordering.terms[ordering.count].descending = *plan >= 'a';
		ordering.terms[ordering.count].column = *plan - (*plan >= 'a' ? 'a' : 'A');
	}
	demand.tables[table->id] = true;
	demand.columns[table->id] = scan->demand.columns[table->id];
	table->sorter = sorter_new(demand.columns[table->id], &ordering);
	scan->fleet = rows_read(scan->options, &demand, true,
				&(struct row_sink){ take_row, table->sorter });
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
	struct cursor *cursor = (struct cursor *)base;

	cursor->cells = sorter_next(cursor->sorter);
	cursor->number++;
	return SQLITE_OK;
}

static int cursor_start(sqlite3_vtab_cursor *base, int number, const char *plan, int argc,
			sqlite3_value **argv)
{
	struct virtual_table *table = (struct virtual_table *)base->pVtab;
	struct cursor *cursor = (struct cursor *)base;

	if (!table->sorter)
		table_fill(table, plan);
	cursor->sorter = table->sorter;
	cursor->number = 0;
	sorter_rewind(cursor->sorter);
	return cursor_next(base);
}

static int cursor_at_end(sqlite3_vtab_cursor *base)
{
	return !((struct cursor *)base)->cells;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
	const struct cell *cell = &((struct cursor *)base)->cells[column];

	if (cell->kind == CELL_INTEGER)
		sqlite3_result_int64(context, cell->integer);
	else if (cell->kind == CELL_TEXT)
		sqlite3_result_text(context, cell->text, -1, SQLITE_TRANSIENT);
	return SQLITE_OK;
}

static int cursor_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
	*id = ((struct cursor *)base)->number;
	return SQLITE_OK;
}

sqlite3 *scan_open(struct scan *scan)
{
	static const sqlite3_module module = {
		.xConnect = table_connect,
		.xDisconnect = table_disconnect,
		.xBestIndex = table_plan,
		.xOpen = cursor_open,
		.xClose = cursor_close,
		.xFilter = cursor_start,
		.xNext = cursor_next,
		.xEof = cursor_at_end,
		.xColumn = cursor_column,
		.xRowid = cursor_row_id,
	};
	sqlite3 *db = database_open("");

	for (int table = 0; table < NR_TABLES; table++)
		if (sqlite3_create_module(db, tables[table].name, &module, scan))
			database_die(db);
	return db;
}

/*
 * A virtual table has no index, so it must not be in an inner loop. If a later SQLite
 * words its plans differently, every query gets ordinary tables, and is only slower.
 */
bool scan_suits(sqlite3 *db, const char *query)
{
	g_autofree char *explanation = g_strconcat("EXPLAIN QUERY PLAN ", query, NULL);
	unsigned int loops = 0, scans = 0;
	sqlite3_stmt *plan = NULL;
	bool suits = true;

	if (sqlite3_prepare_v2(db, explanation, -1, &plan, NULL))
		return false;
	while (database_step(plan)) {
		const char *step = (const char *)sqlite3_column_text(plan, 3);

		if (strstr(step, "VIRTUAL TABLE")) {
			suits &= !loops && !strstr(step, " pragma_");
			scans++;
		}
		loops += g_str_has_prefix(step, "SCAN") || g_str_has_prefix(step, "SEARCH");
		suits &= !strstr(step, "CORRELATED");
	}
	sqlite3_finalize(plan);
	return suits && scans == 1;
}
