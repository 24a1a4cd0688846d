// SPDX-License-Identifier: GPL-2.0
/* Values and tables, for a terminal or as JSON. */
#include "output.h"
#include "text.h"

#define LABEL_WIDTH	14
/* One long name must not push a whole column off the screen. */
#define MAX_PADDING	60

struct column {
	const char *heading;
	unsigned int width;
	bool left;
};

struct output {
	FILE *file;
	enum output_format format;	/* OUTPUT_JSON for each kind of it */
	bool lines, relative;
	u64 origin;
	unsigned int usual_rows, max_rows;
	GString *value;		/* the one being put */
	bool unknown;		/* show it as unknown instead */
	GString *line;
	bool started;		/* something precedes, in this object or page */

	bool in_table, hidden;
	const char *title;
	u64 rows;		/* including those left out */
	unsigned int column;
	GArray *columns;
	GPtrArray *cells;	/* for people, kept until the widths are known */
	GStringChunk *texts;	/* of those */
};

struct output *output_open(FILE *file, enum output_format format, u64 origin,
			   unsigned int max_rows)
{
	struct output *out = g_new0(struct output, 1);

	out->file = file;
	out->lines = format == OUTPUT_JSON_LINES;
	out->relative = format == OUTPUT_JSON_RELATIVE;
	out->format = format == OUTPUT_TEXT ? OUTPUT_TEXT : OUTPUT_JSON;
	out->origin = origin;
	out->usual_rows = max_rows;
	out->value = g_string_new(NULL);
	out->line = g_string_new(NULL);
	out->columns = g_array_new(false, true, sizeof(struct column));
	out->cells = g_ptr_array_new();
	out->texts = g_string_chunk_new(1 << 16);
	if (out->format == OUTPUT_JSON && !out->lines)
		fputc('{', file);
	return out;
}

void output_close(struct output *out)
{
	if (out->format == OUTPUT_JSON && !out->lines)
		fputs("\n}\n", out->file);
	g_string_free(out->value, true);
	g_string_free(out->line, true);
	g_array_unref(out->columns);
	g_ptr_array_unref(out->cells);
	g_string_chunk_free(out->texts);
	g_free(out);
}

static void flush_line(struct output *out)
{
	fwrite(out->line->str, 1, out->line->len, out->file);
	text_clear(out->line);
}

void output_end_line(struct output *out)
{
	if (!out->lines)
		return;
	fputs("}\n", out->file);
	out->started = false;
}

static void json_key(struct output *out, const char *key)
{
	if (out->in_table)
		text_add(out->line, out->column++ ? ", \"" : "\"");
	else if (out->lines)
		text_add(out->line, out->started ? ", \"" : "{\"");
	else
		text_add(out->line, out->started ? ",\n\"" : "\n\"");
	out->started = true;
	text_add(out->line, key);
	text_add(out->line, "\": ");
}

static void add_cell(struct output *out, const char *heading, bool left)
{
	struct column *column;

	if (out->rows == 1)
		g_array_set_size(out->columns, out->column + 1);
	column = &g_array_index(out->columns, struct column, out->column++);
	column->heading = heading;
	column->left |= left;
	if (out->rows == 1)
		column->width = text_width(heading);
	/* No text is wider than it is long. */
	if (MIN(out->value->len, MAX_PADDING) > column->width) {
		const unsigned int width = text_width(out->value->str);

		column->width = MAX(column->width, MIN(width, MAX_PADDING));
	}
	g_ptr_array_add(out->cells, g_string_chunk_insert_len(out->texts, out->value->str,
							      out->value->len));
}

/* Whether this reader gets the value at all. */
static bool wanted(struct output *out, const char *key, const char *heading)
{
	if (!(out->in_table && out->hidden) &&
	    (out->format == OUTPUT_JSON ? key : heading))
		return true;
	text_clear(out->value);
	out->unknown = false;
	return false;
}

static void emit(struct output *out, const char *key, const char *heading, bool left)
{
	if (out->unknown)
		g_string_assign(out->value, out->format == OUTPUT_JSON ? "null" : "-");
	out->unknown = false;
	if (out->format == OUTPUT_JSON) {
		json_key(out, key);
		text_add_len(out->line, out->value->str, out->value->len);
	} else if (out->in_table) {
		add_cell(out, heading, left);
	} else {
		g_string_append_printf(out->line, "%-*s%s\n", LABEL_WIDTH, heading,
				       out->value->str);
		out->started = true;
	}
	text_clear(out->value);
	if (!out->in_table)
		flush_line(out);
}

void table_begin(struct output *out, const char *key, const char *title)
{
	out->hidden = !wanted(out, key, title);
	if (out->format == OUTPUT_JSON && !out->hidden) {
		json_key(out, key);
		g_string_append_c(out->line, '[');
	}
	out->in_table = true;
	out->title = title;
	out->rows = 0;
	out->max_rows = out->usual_rows;
}

void table_show_all(struct output *out)
{
	out->max_rows = 0;
}

bool table_row(struct output *out)
{
	if (!out->in_table)
		return true;
	if (out->hidden || (++out->rows > out->max_rows && out->max_rows))
		return false;
	out->column = 0;
	if (out->format == OUTPUT_JSON) {
		text_add(out->line, out->rows > 1 ? "}," : "");
		text_add(out->line, out->lines ? "{" : "\n  {");
		flush_line(out);
	}
	return true;
}

static void pad(GString *line, int width)
{
	if (width <= 0)
		return;
	g_string_set_size(line, line->len + width);
	memset(line->str + line->len - width, ' ', width);
}

/* With @cells NULL, the headings. */
static void print_row(struct output *out, char **cells)
{
	GString *line = out->line;

	for (unsigned int i = 0; i < out->columns->len; i++) {
		struct column *column = &g_array_index(out->columns, struct column, i);
		g_autofree char *heading = cells ? NULL : g_ascii_strup(column->heading, -1);
		const char *text = cells ? cells[i] : heading;
		int spare = (int)column->width - (int)text_width(text);

		pad(line, column->left ? 0 : spare);
		text_add(line, text);
		pad(line, (column->left ? MAX(spare, 0) : 0) + 2);
	}
	while (line->len && line->str[line->len - 1] == ' ')
		line->len--;
	text_add(line, "\n");
	flush_line(out);
}

static void print_table(struct output *out)
{
	g_string_append_printf(out->line, "%s%s%s", out->started ? "\n" : "", out->title,
			       *out->title ? "\n" : "");
	out->started = true;
	if (*g_array_index(out->columns, struct column, 0).heading)
		print_row(out, NULL);
	for (unsigned int i = 0; i < out->cells->len; i += out->columns->len)
		print_row(out, (char **)out->cells->pdata + i);
	if (out->max_rows && out->rows > out->max_rows)
		fprintf(out->file, "... and %llu more; --top sets how many are shown\n",
			out->rows - out->max_rows);
}

void table_end(struct output *out)
{
	if (out->format == OUTPUT_JSON && !out->hidden)
		text_add(out->line, !out->rows ? "]" : out->lines ? "}]" : "}\n]");
	else if (out->cells->len)
		print_table(out);
	flush_line(out);
	g_array_set_size(out->columns, 0);
	g_ptr_array_set_size(out->cells, 0);
	g_string_chunk_clear(out->texts);
	out->in_table = false;
}

static void put_literal(struct output *out, const char *key, const char *heading,
			const char *json, const char *text)
{
	if (!wanted(out, key, heading))
		return;
	text_add(out->value, out->format == OUTPUT_JSON ? json : text);
	emit(out, key, heading, false);
}

struct output *known_if(struct output *out, bool known)
{
	out->unknown = !known;
	return out;
}

void put_none(struct output *out, const char *key, const char *heading)
{
	put_literal(out, key, heading, "null", "-");
}

void put_json(struct output *out, const char *key, const char *json)
{
	put_literal(out, key, NULL, json, "");
}

void put_number(struct output *out, const char *key, const char *heading, const char *number)
{
	put_literal(out, key, heading, number, number);
}

void put_bool(struct output *out, const char *key, const char *heading, bool value)
{
	put_literal(out, key, heading, value ? "true" : "false", value ? "yes" : "no");
}

void put_int(struct output *out, const char *key, const char *heading, s64 value)
{
	if (!wanted(out, key, heading))
		return;
	text_int(out->value, value);
	emit(out, key, heading, false);
}

void put_unsigned(struct output *out, const char *key, const char *heading, u64 value)
{
	if (!wanted(out, key, heading))
		return;
	text_fixed(out->value, value, 0);
	emit(out, key, heading, false);
}

void put_id(struct output *out, const char *key, const char *heading, int id)
{
	if (id < 0)
		put_none(out, key, heading);
	else
		put_int(out, key, heading, id);
}

/* JSON gets @exact, and people what @format makes of @shown. */
static void put_quantity(struct output *out, const char *key, const char *heading,
			 u64 exact, u64 shown, void (*format)(GString *, u64))
{
	if (!wanted(out, key, heading))
		return;
	if (out->format == OUTPUT_JSON)
		text_fixed(out->value, exact, 0);
	else
		format(out->value, shown);
	emit(out, key, heading, false);
}

static void as_millis(GString *out, u64 ns)
{
	text_fixed(out, (ns + NSEC_PER_USEC / 2) / NSEC_PER_USEC, ns ? 3 : 0);
}

static void as_seconds(GString *out, u64 ns)
{
	text_fixed(out, ns / NSEC_PER_USEC, 6);
}

void put_bytes(struct output *out, const char *key, const char *heading, u64 bytes)
{
	put_quantity(out, key, heading, bytes, bytes, text_bytes);
}

void put_duration(struct output *out, const char *key, const char *heading, u64 ns)
{
	put_quantity(out, key, heading, ns, ns, text_duration);
}

void put_millis(struct output *out, const char *key, const char *heading, u64 ns)
{
	put_quantity(out, key, heading, ns, ns, as_millis);
}

void put_time(struct output *out, const char *key, const char *heading, u64 ns)
{
	put_quantity(out, key, heading, out->relative ? ns - out->origin : ns, ns - out->origin,
		     as_seconds);
}

static void append_text(struct output *out, const char *raw)
{
	if (out->format == OUTPUT_JSON)
		text_json(out->value, raw);
	else
		text_escape(out->value, raw);
}

void put_text(struct output *out, const char *key, const char *heading,
	      const char *raw)
{
	if (!wanted(out, key, heading))
		return;
	if (raw)
		append_text(out, raw);
	else
		text_add(out->value, out->format == OUTPUT_JSON ? "null" : "-");
	emit(out, key, heading, true);
}

void put_escaped(struct output *out, const char *key, const char *heading, const char *escaped)
{
	if (!escaped) {
		put_none(out, key, heading);
	} else if (wanted(out, key, heading)) {
		if (out->format == OUTPUT_JSON)
			text_json_escaped(out->value, escaped);
		else
			text_add(out->value, escaped);
		emit(out, key, heading, true);
	}
}

static void json_array(GString *value, char *const *strings, size_t nr)
{
	g_string_append_c(value, '[');
	for (size_t i = 0; i < nr; i++) {
		text_add(value, i ? ", " : "");
		text_json(value, strings[i]);
	}
	g_string_append_c(value, ']');
}

void put_words(struct output *out, const char *key, const char *heading,
	       char *const *words)
{
	if (!words) {
		put_text(out, key, heading, NULL);
		return;
	}
	if (!wanted(out, key, heading))
		return;
	if (out->format == OUTPUT_JSON)
		json_array(out->value, words, g_strv_length((char **)words));
	else
		text_words(out->value, words);
	emit(out, key, heading, true);
}

void put_counts(struct output *out, const char *key, const char *heading,
		const struct count *counts, size_t nr)
{
	bool json = out->format == OUTPUT_JSON;

	if (!wanted(out, key, heading))
		return;
	text_add(out->value, json ? "{" : "");
	for (size_t i = 0; i < nr; i++) {
		text_add(out->value, i ? ", " : "");
		append_text(out, counts[i].name);
		text_add(out->value, json ? ": " : " ");
		text_fixed(out->value, counts[i].count, 0);
	}
	text_add(out->value, json ? "}" : "");
	emit(out, key, heading, true);
}

void put_indent(struct output *out, unsigned int width)
{
	if (out->format != OUTPUT_JSON)
		pad(out->value, width);
}

void put_list(struct output *out, const char *key, const char *title,
	      const GPtrArray *strings)
{
	if (!wanted(out, key, title))
		return;
	if (out->format == OUTPUT_JSON) {
		json_array(out->value, (char **)strings->pdata, strings->len);
		emit(out, key, title, true);
		return;
	}
	table_begin(out, key, title);
	for (unsigned int i = 0; i < strings->len; i++) {
		if (!table_row(out))
			continue;
		put_indent(out, 2);
		put_text(out, NULL, "", strings->pdata[i]);
	}
	table_end(out);
}

void put_notes(struct output *out, const GPtrArray *notes)
{
	if (out->format == OUTPUT_JSON) {
		put_list(out, "notes", NULL, notes);
		return;
	}
	for (unsigned int i = 0; i < notes->len; i++) {
		g_string_assign(out->value, "Note: ");
		text_escape(out->value, notes->pdata[i]);
		text_add(out->line, out->value->str);
		g_string_append_c(out->line, '\n');
		text_clear(out->value);
		out->started = true;
	}
	flush_line(out);
}
