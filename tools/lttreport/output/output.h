/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report describes its result once, as values and tables of values, and this
 * lays it out for a terminal or as JSON.
 *
 * A value has a @key for JSON and a @heading for people; where either is NULL,
 * that reader does not get it. Every row of a table has the same values, and
 * its headings are shown in capitals.
 */
#ifndef LTTREPORT_OUTPUT_H
#define LTTREPORT_OUTPUT_H

#include "util.h"

enum output_format {
	OUTPUT_TEXT,
	OUTPUT_JSON,
	OUTPUT_JSON_LINES,	/* any number of objects, each on one line */
	OUTPUT_JSON_RELATIVE,	/* with times from the origin, which a double holds exactly */
};

struct output;

struct count {
	const char *name;
	u64 count;
};

/* @max_rows is for each table, and 0 for no limit. @origin is time zero. */
struct output *output_open(FILE *file, enum output_format format, u64 origin,
			   unsigned int max_rows);
void output_close(struct output *out);
/* Ends an object of OUTPUT_JSON_LINES. In the other formats it does nothing. */
void output_end_line(struct output *out);

void table_begin(struct output *out, const char *key, const char *title);
/* Lifts the limit on rows, for this table. */
void table_show_all(struct output *out);
/* Begins a row; false if the table is full, and the row is to be left out. */
bool table_row(struct output *out);
void table_end(struct output *out);

/* Unless @known, the next value that is put appears as by put_none(). Returns @out. */
struct output *known_if(struct output *out, bool known);

void put_none(struct output *out, const char *key, const char *heading);
/* A number that is text already, in a form that JSON allows. */
void put_number(struct output *out, const char *key, const char *heading, const char *number);
void put_bool(struct output *out, const char *key, const char *heading, bool value);
void put_int(struct output *out, const char *key, const char *heading, s64 value);
void put_unsigned(struct output *out, const char *key, const char *heading, u64 value);
/* A thread's or a process's, which is negative if it is not known. */
void put_id(struct output *out, const char *key, const char *heading, int id);
void put_bytes(struct output *out, const char *key, const char *heading, u64 bytes);
/* JSON has nanoseconds for all three; people get a unit, ms, or s since origin. */
void put_duration(struct output *out, const char *key, const char *heading, u64 ns);
void put_millis(struct output *out, const char *key, const char *heading, u64 ns);
void put_time(struct output *out, const char *key, const char *heading, u64 ns);
/* NULL is for what is not known. */
void put_text(struct output *out, const char *key, const char *heading,
	      const char *raw);
/* For text whose names are already escaped for people. */
void put_escaped(struct output *out, const char *key, const char *heading, const char *escaped);
/* For JSON only: a value that is JSON already. */
void put_json(struct output *out, const char *key, const char *json);
void put_words(struct output *out, const char *key, const char *heading,
	       char *const *words);
void put_counts(struct output *out, const char *key, const char *heading,
		const struct count *counts, size_t nr);
/* Spaces before the next value, for people. */
void put_indent(struct output *out, unsigned int width);

/* Strings, one to a line: an array in JSON. */
void put_list(struct output *out, const char *key, const char *title,
	      const GPtrArray *strings);
void put_notes(struct output *out, const GPtrArray *notes);

#endif /* LTTREPORT_OUTPUT_H */
