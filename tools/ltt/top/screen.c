// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <locale.h>
#include <stdlib.h>

#include "grid.h"
#include "output/text.h"
#include "screen.h"

enum { LINE_HEADLINE, LINE_VIEWS, LINE_CHOICE, LINE_HEADINGS, LINE_ROWS };

#define KEY_ESCAPE	27
#define KEY_RUBOUT	127
#define ESCAPE_DELAY_MS	50
#define KEYS_HELP	"1-7 view  </> sort  r reverse  / filter  Enter open  p pause  s save  q quit"

struct screen {
	struct frame *frame;	/* NULL before the first */
	enum view view, view_before;	/* the latter while a process is open */
	struct choice *choice;
	GPtrArray *rows;	/* of the frame, by that choice */
	int cursor, first;	/* indexes into them */
	bool follows;		/* the cursor has been moved, and stays with its row */
	char open_comm[COMM_SIZE];
	GString *filter, *message;
	bool typing, paused;
};

static int page_size(void)
{
	return MAX(LINES - LINE_ROWS - 1, 1);
}

static const struct row *row_at_cursor(const struct screen *screen)
{
	return screen->cursor < (int)screen->rows->len ? screen->rows->pdata[screen->cursor] : NULL;
}

static void choose_rows(struct screen *screen)
{
	g_ptr_array_unref(screen->rows);
	screen->choice->filter = screen->filter->str;
	screen->rows = screen->frame ? view_rows(screen->frame, screen->view, screen->choice) :
				       g_ptr_array_new();
}

static void draw_views(const struct screen *screen)
{
	int x = 0;

	for (enum view view = 0; view < NR_VIEWS; view++) {
		g_autofree char *label = g_strdup_printf("%d %s", view + 1, views[view].name);

		attrset(view == screen->view ? A_REVERSE : A_NORMAL);
		if (x < COLS)
			mvaddnstr(LINE_VIEWS, x, label, COLS - x);
		x += strlen(label) + 2;
	}
	attrset(A_NORMAL);
}

static void draw_choice(const struct screen *screen, GString *text)
{
	const struct choice *choice = screen->choice;

	g_string_printf(text, "%s%s by %s%s", screen->paused ? "PAUSED  " : "",
			views[screen->view].title, choice->order[screen->view]->heading,
			choice->reversed ? ", reversed" : "");
	if (choice->pid) {
		text_escape(text_add(text, "  in "), screen->open_comm);
		g_string_append_printf(text, " %d", choice->pid);
	}
	if (screen->filter->len)
		text_quote(text_add(text, "  with "), screen->filter->str);
	if (choice->pid || screen->filter->len)
		text_add(text, "  (Esc goes back)");
	line_draw(LINE_CHOICE, text->str);
}

static void draw(struct screen *screen)
{
	g_autoptr(GString) text = g_string_new("Measuring...");
	const int count = screen->rows->len;

	screen->cursor = CLAMP(screen->cursor, 0, MAX(count - 1, 0));
	screen->first = MIN(screen->first, MAX(count - page_size(), 0));
	screen->first = CLAMP(screen->first, screen->cursor - page_size() + 1, screen->cursor);
	erase();
	if (screen->frame)
		headline_format(text, screen->frame);
	line_draw(LINE_HEADLINE, text->str);
	draw_views(screen);
	draw_choice(screen, text);
	grid_draw(&(struct grid){
		.frame = screen->frame,
		.columns = views[screen->view].columns,
		.order = screen->choice->order[screen->view],
		.rows = count ? (struct row *const *)screen->rows->pdata + screen->first : NULL,
		.count = MIN(count - screen->first, page_size()),
		.cursor = screen->cursor - screen->first,
	}, LINE_HEADINGS);
	if (screen->typing)
		text_escape(text_set(text, "Show rows with: "), screen->filter->str);
	else
		text_set(text, screen->message->len ? screen->message->str : KEYS_HELP);
	line_draw(LINES - 1, text->str);
	curs_set(screen->typing);
	refresh();
}

void screen_close(void)
{
	if (!isendwin())
		endwin();
}

struct screen *screen_open(enum view view, struct choice *choice)
{
	struct screen *screen = g_new(struct screen, 1);

	*screen = (struct screen){
		.view = view,
		.choice = choice,
		.rows = g_ptr_array_new(),
		.filter = g_string_new(choice->filter),
		.message = g_string_new(NULL),
	};
	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, stdout, stdin))
		die("the terminal's type, TERM=%s, is not known; try TERM=xterm, or --batch",
		    getenv("TERM") ?: "");
	atexit(screen_close);
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	draw(screen);
	return screen;
}

void screen_show(struct screen *screen, struct frame *frame)
{
	const struct row *before = screen->follows ? row_at_cursor(screen) : NULL;
	struct frame *old = screen->frame;

	if (screen->paused && old) {
		frame_free(frame);
		return;
	}
	screen->frame = frame;
	choose_rows(screen);
	if (before)
		g_ptr_array_find(screen->rows,
				 g_hash_table_lookup(frame->rows[screen->view], before),
				 (unsigned int *)&screen->cursor);
	if (old)
		frame_free(old);
	draw(screen);
}

void screen_tell(struct screen *screen, const char *text)
{
	text_escape(text_clear(screen->message), text);
	draw(screen);
}

static void type_filter(struct screen *screen, int key)
{
	GString *filter = screen->filter;
	const char *last = g_utf8_find_prev_char(filter->str, filter->str + filter->len);

	if (key == KEY_BACKSPACE || key == KEY_RUBOUT || key == '\b')
		g_string_truncate(filter, last ? last - filter->str : 0);
	else if (key == KEY_ESCAPE)
		text_clear(filter);
	else if (key >= ' ' && key <= UCHAR_MAX)
		g_string_append_c(filter, key);
	screen->typing = key != KEY_ESCAPE && key != '\n' && key != KEY_ENTER;
}

static void move_order(struct screen *screen, int step)
{
	const struct column **order = &screen->choice->order[screen->view], *column = *order;

	do {
		if (step < 0 && column == views[screen->view].columns)
			return;
		column += step;
	} while (column->key && !column->heading);
	if (column->key)
		*order = column;
}

static void open_process(struct screen *screen)
{
	const struct row *row = row_at_cursor(screen);

	if (!row || row->pid <= 0 || screen->choice->pid)
		return;
	screen->choice->pid = row->pid;
	memcpy(screen->open_comm, row->comm, COMM_SIZE);
	text_clear(screen->filter);
	screen->view_before = screen->view;
	if (screen->view == VIEW_PROCESSES)
		screen->view = VIEW_THREADS;
}

static void go_back(struct screen *screen)
{
	if (screen->filter->len || !screen->choice->pid) {
		text_clear(screen->filter);
		return;
	}
	screen->choice->pid = 0;
	screen->view = screen->view_before;
}

/* Returns whether @key is one that changes which rows there are, or their order. */
static bool change_choice(struct screen *screen, int key)
{
	if (screen->typing)
		type_filter(screen, key);
	else if (key >= '1' && key < '1' + NR_VIEWS)
		screen->view = key - '1';
	else if (key == '\t' || key == KEY_BTAB)
		screen->view = (screen->view + (key == '\t' ? 1 : NR_VIEWS - 1)) % NR_VIEWS;
	else if (key == '<' || key == KEY_LEFT)
		move_order(screen, -1);
	else if (key == '>' || key == KEY_RIGHT)
		move_order(screen, 1);
	else if (key == 'r')
		screen->choice->reversed = !screen->choice->reversed;
	else if (key == '/')
		screen->typing = true;
	else if (key == '\n' || key == KEY_ENTER)
		open_process(screen);
	else if (key == KEY_ESCAPE)
		go_back(screen);
	else
		return false;
	return true;
}

static int cursor_step(const struct screen *screen, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return -page_size();
	case KEY_NPAGE:
		return page_size();
	case KEY_HOME:
		return -screen->cursor;
	case KEY_END:
		return screen->rows->len;
	default:
		return 0;
	}
}

enum action screen_take_keys(struct screen *screen)
{
	int key;

	while ((key = getch()) != ERR) {
		text_clear(screen->message);
		if (key != KEY_RESIZE && change_choice(screen, key)) {
			choose_rows(screen);
			screen->cursor = 0;
			screen->follows = false;
		} else if (key == 'q' || key == 's') {
			return key == 'q' ? ACTION_QUIT : ACTION_SAVE;
		} else if (key == 'p' || key == ' ') {
			screen->paused = !screen->paused;
		} else if (cursor_step(screen, key)) {
			screen->cursor += cursor_step(screen, key);
			screen->follows = key != KEY_HOME;
		}
		draw(screen);
	}
	return ACTION_NONE;
}
