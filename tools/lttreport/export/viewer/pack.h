/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The data of a page: sheets of rows, stored column by column, and then deflated as one.
 * page/pack.js reads it, and docs/viewer.md describes the coding.
 *
 * The first row of a sheet makes its columns. Every later row must put the same ones, in the
 * same order.
 */
#ifndef LTTREPORT_VIEWER_PACK_H
#define LTTREPORT_VIEWER_PACK_H

#include "util.h"

struct pack;
struct sheet;

/* Times are stored as their distance from @origin. */
struct pack *pack_new(u64 origin);
void pack_free(struct pack *pack);
/* A sheet belongs to its pack. */
struct sheet *pack_sheet(struct pack *pack, const char *name);
/* Appends the JSON that says where each column lies. Nothing can be put after this. */
void pack_layout(struct pack *pack, GString *json);
/* After that: writes the columns and then @tail, deflated and in base64. */
void pack_write(const struct pack *pack, const GString *tail, FILE *file);

/* Begins a row. */
void sheet_row(struct sheet *sheet);
u32 sheet_rows(const struct sheet *sheet);
/* Drops every row, and frees their memory. */
void sheet_clear(struct sheet *sheet);

void sheet_number(struct sheet *sheet, const char *name, s64 value);
/* For a number that is close to the one in the row before. */
void sheet_counter(struct sheet *sheet, const char *name, s64 value);
void sheet_time(struct sheet *sheet, const char *name, u64 time);
/* These take NULL for what is not known. The second is for text that is escaped for people. */
void sheet_text(struct sheet *sheet, const char *name, const char *raw);
void sheet_escaped(struct sheet *sheet, const char *name, const char *escaped);

#endif /* LTTREPORT_VIEWER_PACK_H */
