// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "output/text.h"
#include "result.h"

/* A table for people is held until its widths are known, so a long one comes in parts. */
#define ROWS_IN_PART	10000

static bool is_number(sqlite3_stmt *statement, int column)
{
	const int type = sqlite3_column_type(statement, column);

	return type == SQLITE_INTEGER ||
	       (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(statement, column)));
}

/* NULL for SQL's NULL. A blob is given in hexadecimal, in @scratch. */
static const char *text_of(sqlite3_stmt *statement, int column, GString *scratch)
{
	const u8 *bytes;

	if (sqlite3_column_type(statement, column) != SQLITE_BLOB)
		return (const char *)sqlite3_column_text(statement, column);
	bytes = sqlite3_column_blob(statement, column);
	text_clear(scratch);
	for (int i = 0; i < sqlite3_column_bytes(statement, column); i++)
		g_string_append_printf(scratch, "%02x", bytes[i]);
	return scratch->str;
}

/* A spreadsheet takes text with one of these first for a formula, even within quotes. */
static void add_csv_text(GString *line, const char *text)
{
	g_autoptr(GString) field = g_string_new(NULL);

	text_reveal(field, text);
	if (strspn(field->str + strspn(field->str, " "), "=+-@"))
		g_string_prepend_c(field, '\'');
	if (field->len && !strpbrk(field->str, ",;\" ")) {
		text_add(line, field->str);
		return;
	}
	g_string_replace(field, "\"", "\"\"", 0);
	g_string_append_printf(line, "\"%s\"", field->str);
}

static void print_csv(sqlite3_stmt *statement, bool has_row, u64 most)
{
	g_autoptr(GString) scratch = g_string_new(NULL);
	g_autoptr(GString) line = g_string_new(NULL);
	const int count = sqlite3_column_count(statement);

	for (int i = 0; i < count; i++)
		add_csv_text(text_add(line, i ? "," : ""), sqlite3_column_name(statement, i));
	puts(line->str);
	for (; has_row && most--; has_row = database_step(statement)) {
		text_clear(line);
		for (int i = 0; i < count; i++) {
			const bool number = is_number(statement, i);
			const char *text = text_of(statement, i, scratch);

			text_add(line, i ? "," : "");
			if (number)
				text_add(line, text);
			else if (text)
				add_csv_text(line, text);
		}
		puts(line->str);
	}
}

/* The columns' names as keys or as headings. A second key of one name is NAME:2. */
static GPtrArray *name_columns(sqlite3_stmt *statement, bool json)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (int i = 0; i < sqlite3_column_count(statement); i++) {
		GString *name = g_string_new(NULL);
		size_t length;

		if (json) {
			text_json(name, sqlite3_column_name(statement, i));
			g_string_erase(g_string_truncate(name, name->len - 1), 0, 1);
		} else {
			text_reveal(name, sqlite3_column_name(statement, i));
		}
		length = name->len;
		for (int n = 2; json && g_ptr_array_find_with_equal_func(names, name->str,
									 g_str_equal, NULL); n++)
			g_string_append_printf(g_string_truncate(name, length), ":%d", n);
		g_ptr_array_add(names, g_string_free(name, false));
	}
	return names;
}

static void put_row(struct output *out, sqlite3_stmt *statement, const GPtrArray *names, bool json)
{
	g_autoptr(GString) scratch = g_string_new(NULL);
	g_autoptr(GString) shown = g_string_new(NULL);

	for (unsigned int i = 0; i < names->len; i++) {
		const bool number = is_number(statement, i);
		const char *name = names->pdata[i], *text = text_of(statement, i, scratch);

		if (text && !json)
			text_reveal(text_clear(shown), text);
		if (number)
			put_number(out, name, name, text);
		else
			put_escaped(out, name, name, text && !json ? shown->str : text);
	}
}

void result_print(const struct fleet *fleet, sqlite3_stmt *statement, bool has_row)
{
	const struct options *options = fleet->options;
	const bool json = options->given & OPT_JSON;
	g_autoptr(GPtrArray) names = name_columns(statement, json);
	struct output *out;

	if (options->given & (OPT_JSON | OPT_CSV))
		fleet_warn(fleet, 0);
	if (options->given & OPT_CSV) {
		print_csv(statement, has_row, options->top ?: G_MAXUINT64);
		return;
	}
	out = output_open(stdout, json ? OUTPUT_JSON : OUTPUT_TEXT, 0, options->top);
	fleet_put_summary(fleet, out);
	table_begin(out, "rows", "");
	for (u64 rows = 1; has_row; has_row = database_step(statement), rows++) {
		if (table_row(out))
			put_row(out, statement, names, json);
		if (!json && !options->top && !(rows % ROWS_IN_PART)) {
			table_end(out);
			table_begin(out, "rows", "");
		}
	}
	table_end(out);
	output_close(out);
}
