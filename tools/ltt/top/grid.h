/* SPDX-License-Identifier: GPL-2.0 */
/* Draws rows as a table that fits the terminal. */
#ifndef LTT_TOP_GRID_H
#define LTT_TOP_GRID_H

#include "views.h"

struct grid {
	const struct frame *frame;
	const struct column *columns;
	const struct column *order;
	struct row *const *rows;	/* those in sight */
	unsigned int count;
	int cursor;			/* an index into them */
};

/* The headings go on line @y, and the rows below. */
void grid_draw(const struct grid *grid, int y);
/* Writes escaped text on line @y, cut to the terminal's width. */
void line_draw(int y, const char *text);

#endif /* LTT_TOP_GRID_H */
