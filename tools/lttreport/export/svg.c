// SPDX-License-Identifier: GPL-2.0
/* lttreport export --format svg: the timeline as a still picture. */
#include <math.h>

#include "disk.h"
#include "export.h"
#include "output/text.h"
#include "timeline.h"

#define DEFAULT_THREADS	16
#define LEFT		170
#define COLUMNS		380
#define COLUMN_WIDTH	2
#define PLOT_WIDTH	(COLUMNS * COLUMN_WIDTH)
#define WIDTH		(LEFT + PLOT_WIDTH + 20)
#define LETTER		7
#define TOP		28
#define BAR		18
#define PITCH		22

struct column {
	double in[NR_STATES];	/* as parts of the column's time */
};

static void resample(struct column *columns, const struct track *track, const struct fleet *fleet)
{
	double scale = (double)COLUMNS / (fleet->to - fleet->from);
	u64 time = track->begin - fleet->from;

	for (unsigned int i = 0; i < track->segments->len; i++) {
		const struct segment *segment = &g_array_index(track->segments, struct segment, i);
		double from = time * scale, to = (time + segment->length) * scale;

		for (int x = from; x < to && x < COLUMNS; x++)
			for (int state = 0; state < NR_STATES; state++)
				columns[x].in[state] += (MIN(to, x + 1) - MAX(from, x)) *
							segment->in[state] / segment->length;
		time += segment->length;
	}
}

/* The height in pixels of the states before @state, which are stacked beneath it. */
static int stacked(const struct column *column, int state)
{
	double sum = 0;

	while (state--)
		sum += column->in[state];
	return lround(sum * BAR);
}

static void draw_state(FILE *file, const struct column *columns, int state, int bottom)
{
	bool any = false;

	for (int x = 0, end; x < COLUMNS; x = end) {
		int low = stacked(&columns[x], state), high = stacked(&columns[x], state + 1);

		end = x + 1;
		while (end < COLUMNS && stacked(&columns[end], state) == low &&
		       stacked(&columns[end], state + 1) == high)
			end++;
		if (high == low)
			continue;
		if (!any)
			fprintf(file, "<path fill=\"%s\" d=\"", state_colour(state));
		any = true;
		fprintf(file, "M%d %dh%dv%dH%dz", LEFT + x * COLUMN_WIDTH, bottom - high,
			(end - x) * COLUMN_WIDTH, high - low, LEFT + x * COLUMN_WIDTH);
	}
	if (any)
		fputs("\"/>\n", file);
}

static void draw_text(FILE *file, int x, int y, const char *anchor, const char *text)
{
	GString *safe = g_string_new(NULL);

	text_markup(safe, text);
	fprintf(file, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor,
		safe->str);
	g_string_free(safe, true);
}

static void draw_track(FILE *file, const struct track *track, const struct fleet *fleet, int top)
{
	struct column *columns = g_new0(struct column, COLUMNS);
	GString *name = g_string_new(NULL);

	track_name(name, track);
	draw_text(file, LEFT - 8, top + BAR - 5, "end", name->str);
	resample(columns, track, fleet);
	for (int state = 0; state < NR_STATES; state++)
		draw_state(file, columns, state, top + BAR);
	g_string_free(name, true);
	g_free(columns);
}

static void draw_axis(FILE *file, const struct fleet *fleet)
{
	u64 from = fleet->from - fleet->extent.begin, to = fleet->to - fleet->extent.begin;
	unsigned int decimals = 9;
	u64 power = 1, step;
	char label[32];

	for (; power * 100 <= to - from && decimals; power *= 10)
		decimals--;
	for (step = power; (to - from) / step > 8;)
		step = step == 2 * power ? 5 * power : 2 * step;
	for (u64 time = (from + step - 1) / step * step; time < to; time += step) {
		int x = LEFT + (double)(time - from) * PLOT_WIDTH / (to - from);

		snprintf(label, sizeof(label), "%.*f s", decimals, (double)time / NSEC_PER_SEC);
		draw_text(file, x, TOP - 12, "middle", label);
		fprintf(file, "<path stroke=\"#888\" d=\"M%d %dv5\"/>\n", x, TOP - 8);
	}
}

static void draw_legend(FILE *file, int y)
{
	for (int state = 0, x = 60; state < NR_STATES; state++) {
		fprintf(file, "<path fill=\"%s\" stroke=\"#aaa\" d=\"M%d %dh11v11h-11z\"/>\n",
			state_colour(state), x, y - 10);
		draw_text(file, x + 16, y, "start", state_name(state));
		x += 38 + LETTER * strlen(state_name(state));
	}
}

/* How far the names, with their hosts', reach beyond the left edge. */
static int overhang(const GPtrArray *tracks)
{
	g_autoptr(GString) name = g_string_new(NULL);
	int most = 0;

	for (unsigned int i = 0; i < tracks->len; i++) {
		track_name(name, tracks->pdata[i]);
		most = MAX(most, LETTER * (int)text_width(name->str) + 8 - LEFT);
	}
	return most;
}

static void draw(FILE *file, const struct fleet *fleet, const GPtrArray *tracks)
{
	int height = TOP + (tracks->len + fleet->notes->len) * PITCH + 32;
	int extra = overhang(tracks), y = TOP;

	fprintf(file,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"%d 0 %d %d\" width=\"%d\"",
		-extra, WIDTH + extra, height, WIDTH + extra);
	fputs(" font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\" shape-rendering=\"crispEdges\">\n",
	      file);
	fprintf(file, "<rect x=\"%d\" width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n", -extra);
	draw_axis(file, fleet);
	for (unsigned int i = 0; i < tracks->len; i++, y += PITCH)
		draw_track(file, tracks->pdata[i], fleet, y);
	draw_legend(file, y + 18);
	for (unsigned int i = 0; i < fleet->notes->len; i++) {
		g_autoptr(GString) note = g_string_new("Note: ");

		text_escape(note, fleet->notes->pdata[i]);
		draw_text(file, 60, y + 18 + (i + 1) * PITCH, "start", note->str);
	}
	fputs("</svg>\n", file);
}

void svg_main(const struct options *options)
{
	struct fleet *fleet = fleet_open(options, NEEDS_DEAD | NEEDS_OUTSIDE);
	struct timeline *timeline;
	GPtrArray *tracks;
	FILE *file;

	for_each_host(host, fleet)
		host_require(host, "export", time_report.check(host));
	file = file_create(options->output);
	timeline = timeline_start(fleet);
	fleet_read(fleet);
	fleet_warn(fleet, 0);

	tracks = timeline_tracks(timeline, options_top(options, DEFAULT_THREADS));
	draw(file, fleet, tracks);
	file_close(file, options->output);
	g_ptr_array_unref(tracks);
}
