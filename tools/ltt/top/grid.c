// SPDX-License-Identifier: GPL-2.0
#include <curses.h>

#include "grid.h"
#include "output/text.h"

#define MAX_COLUMNS	16
/* The last column is cut rather than another left out, down to this width. */
#define LEAST_LAST_WIDTH	24

/* Cuts @text to @width columns. */
static void cut_end(GString *text, unsigned int width)
{
	/* No character has more than four bytes, though some have no width. */
	if (text->len > 4 * width + 4)
		g_string_truncate(text, g_utf8_prev_char(text->str + 4 * width + 4) - text->str);
	while (text_width(text->str) > width)
		g_string_truncate(text, g_utf8_prev_char(text->str + text->len) - text->str);
}

/* The end of a path or of a socket's name says the most. */
static void cut_start(GString *text, unsigned int width)
{
	const char *start = text->str + text->len;

	if (text_width(text->str) <= width || width < 3)
		return;
	while (text_width(g_utf8_prev_char(start)) <= width - 3)
		start = g_utf8_prev_char(start);
	g_string_prepend(g_string_erase(text, 0, start - text->str), "...");
}

void line_draw(int y, const char *text)
{
	g_autoptr(GString) line = g_string_new(text);

	cut_end(line, COLS);
	mvaddstr(y, 0, line->str);
}

/* Of the amounts that are shown and are not the order, the one that says least; or -1. */
static int least_telling(const struct grid *grid, const int *widths)
{
	u64 least = G_MAXUINT64;
	int found = -1;

	for (int i = 0; grid->columns[i].key; i++) {
		const struct column *column = &grid->columns[i];
		u64 sum = 0;

		if (!widths[i] || column->kind < KIND_COUNT || column->kind == KIND_SHARE ||
		    column == grid->order)
			continue;
		for (unsigned int row = 0; row < grid->count; row++)
			sum += grid->rows[row]->values[column->value];
		if (sum <= least) {
			least = sum;
			found = i;
		}
	}
	return found;
}

/* A column that is left out gets the width 0. */
static void measure(const struct grid *grid, GString *text, int *widths)
{
	int total = 0, last = 0, spared;

	for (int i = 0; grid->columns[i].key; last = i++) {
		widths[i] = grid->columns[i].heading ? strlen(grid->columns[i].heading) : 0;
		for (unsigned int row = 0; widths[i] && row < grid->count; row++) {
			cell_format(text, grid->frame, grid->rows[row], &grid->columns[i]);
			widths[i] = MAX(widths[i], (int)text_width(text->str));
		}
		total += widths[i] + !!widths[i];
	}
	total -= widths[last] + 1;
	while (total + MIN(widths[last], LEAST_LAST_WIDTH) > COLS &&
	       (spared = least_telling(grid, widths)) >= 0 && spared != last) {
		total -= widths[spared] + 1;
		widths[spared] = 0;
	}
	widths[last] = CLAMP(COLS - total, 1, widths[last]);
}

/* With @row NULL, the headings. */
static void draw_row(const struct grid *grid, GString *text, const int *widths,
		     const struct row *row, int y)
{
	int x = 0;

	mvhline(y, 0, ' ' | getattrs(stdscr), COLS);
	for (int i = 0; grid->columns[i].key; x += widths[i] + !!widths[i], i++) {
		const struct column *column = &grid->columns[i];

		if (!widths[i] || x + widths[i] > COLS)
			continue;
		if (row)
			cell_format(text, grid->frame, row, column);
		else
			text_set(text, column->heading);
		if (column->kind == KIND_NAME)
			cut_start(text, widths[i]);
		cut_end(text, widths[i]);
		if (column == grid->order)
			attron(A_BOLD);
		mvaddstr(y, x + (column_is_text(column) ? 0 : widths[i] - (int)text->len),
			 text->str);
		attroff(A_BOLD);
	}
}

void grid_draw(const struct grid *grid, int y)
{
	g_autoptr(GString) text = g_string_new(NULL);
	int widths[MAX_COLUMNS] = { 0 };

	measure(grid, text, widths);
	attrset(A_UNDERLINE);
	draw_row(grid, text, widths, NULL, y);
	for (unsigned int i = 0; i < grid->count; i++) {
		attrset((int)i == grid->cursor ? A_REVERSE : A_NORMAL);
		draw_row(grid, text, widths, grid->rows[i], y + 1 + i);
	}
	attrset(A_NORMAL);
}
