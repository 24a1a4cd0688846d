/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of each view, and the choice and order of its rows. */
#ifndef LTT_TOP_VIEWS_H
#define LTT_TOP_VIEWS_H

#include "frame.h"
#include "output/output.h"

enum kind {
	KIND_PID, KIND_ID, KIND_COMM, KIND_NAME, KIND_ENDED,
	/* These show a value. */
	KIND_COUNT, KIND_BYTES, KIND_DURATION, KIND_MILLIS,
	KIND_SHARE,	/* of the interval, in percent; JSON has the nanoseconds */
};

struct column {
	const char *key;	/* in JSON; NULL after the last column */
	const char *heading;	/* NULL for JSON alone */
	enum kind kind;
	int value;
};

struct view_layout {
	const char *name, *title;
	const struct column *columns;
	const char *order;	/* the heading by which it is sorted at first */
};

extern const struct view_layout views[NR_VIEWS];

/* What the user wants to see. */
struct choice {
	const struct column *order[NR_VIEWS];
	bool reversed;
	const char *filter;	/* a part of a row's name, comm or pid; or "" */
	int pid;		/* the process that is open, or 0 */
};

/* By its heading or its key, in any case; or NULL. */
const struct column *view_column(enum view view, const char *name);
void choice_init(struct choice *choice);
/* For g_ptr_array_unref(). */
GPtrArray *view_rows(const struct frame *frame, enum view view, const struct choice *choice);

static inline bool column_is_text(const struct column *column)
{
	return column->kind == KIND_COMM || column->kind == KIND_NAME;
}

/* Replaces @out with the cell as people see it, safe to print. */
void cell_format(GString *out, const struct frame *frame, const struct row *row,
		 const struct column *column);
/* The same for the line above all views, which is about the whole machine. */
void headline_format(GString *out, const struct frame *frame);
/* The view as a table. */
void view_put(struct output *out, const struct frame *frame, enum view view,
	      const struct choice *choice);

#endif /* LTT_TOP_VIEWS_H */
