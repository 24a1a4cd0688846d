/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rows in a temporary file, which come back in groups. SQLite groups rows by sorting them
 * all, which takes several times as long as reading the trace. Here each row goes straight
 * to its group's blocks, and only the groups are sorted.
 */
#ifndef LTTREPORT_SORTER_H
#define LTTREPORT_SORTER_H

#include "schema.h"

/* The columns by which rows are grouped and sorted. Within a group they keep their order. */
struct ordering {
	unsigned int count;
	struct {
		u8 column;
		bool descending;
	} terms[MAX_TABLE_COLUMNS];
};

struct sorter;

/* It keeps only @columns, which has a bit for each. */
struct sorter *sorter_new(u32 columns, const struct ordering *ordering);
void sorter_free(struct sorter *sorter);
void sorter_add(struct sorter *sorter, const struct cell *cells);
/* Goes to before the first row. No row may be added after this. */
void sorter_rewind(struct sorter *sorter);
/* The next row's cells, which last until the next call; or NULL. */
const struct cell *sorter_next(struct sorter *sorter);

#endif /* LTTREPORT_SORTER_H */
