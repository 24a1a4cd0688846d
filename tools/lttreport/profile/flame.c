// SPDX-License-Identifier: GPL-2.0
/* lttreport export --format flamegraph: an SVG that needs no other file. */
#include "commands.h"
#include "disk.h"
#include "embed.h"
#include "output/text.h"
#include "profile.h"

#define PITCH		17
#define LINE		18
/* A frame with less than one part in this many of the time is not drawn. */
#define SMALLEST	20000

EMBED(flame_js, "profile/flame.js");

struct painter {
	FILE *file;
	const struct profile *profile;
	unsigned int bottom;
	GString *text;
};

/* Warm for a program, orange for the kernel, blue for waits, and grey for what is not known. */
static void write_colour(const struct painter *painter, const char *label, unsigned int level)
{
	const unsigned int shade = g_str_hash(label) % 16;

	if (!level || *label == '[')
		fprintf(painter->file, "hsl(0,0%%,%u%%)", 72 + shade);
	else
		fprintf(painter->file, "hsl(%u,80%%,%u%%)",
			g_str_has_suffix(label, "_[k]") ? 36 : painter->profile->off_cpu ? 205 : 6,
			64 + shade);
}

static const char *markup(struct painter *painter, const char *raw)
{
	g_autoptr(GString) visible = g_string_new(NULL);

	text_escape(visible, raw);
	text_markup(text_clear(painter->text), visible->str);
	return painter->text->str;
}

/* An inner <svg> clips its text, whatever the width of the window. */
static void draw_frame(struct painter *painter, const char *label, unsigned int level, u64 start,
		       u64 time)
{
	const double whole = painter->profile->time;
	g_autoptr(GString) duration = g_string_new(NULL);

	if (time < whole / SMALLEST)
		return;
	text_duration(duration, time);
	fprintf(painter->file, "<svg x=\"%.4f%%\" width=\"%.4f%%\" y=\"%u\" height=\"%u\"><title>%s: %s, %.2f%%</title><rect fill=\"",
		100 * start / whole, 100 * time / whole, painter->bottom - (level + 1) * PITCH,
		PITCH - 1, markup(painter, label), duration->str, 100 * time / whole);
	write_colour(painter, label, level);
	fprintf(painter->file,
		"\" width=\"100%%\" height=\"100%%\"/><text x=\"3\" y=\"12\">%s</text></svg>\n",
		painter->text->str);
}

/* The stacks are sorted, so a frame is a run of neighbours that agree up to its level. */
static void draw_frames(struct painter *painter, const GArray *all, unsigned int levels)
{
	u64 *starts = g_new0(u64, levels + 1);
	const GPtrArray *last = NULL;
	u64 now = 0;

	for (unsigned int i = 0; i <= all->len; i++) {
		const struct folded *next = i < all->len ? &g_array_index(all, struct folded, i) :
			NULL;
		unsigned int shared = 0;

		while (last && next && shared < MIN(last->len, next->labels->len) &&
		       last->pdata[shared] == next->labels->pdata[shared])
			shared++;
		for (unsigned int level = shared; last && level < last->len; level++)
			draw_frame(painter, last->pdata[level], level, starts[level],
				   now - starts[level]);
		if (!next)
			break;
		for (last = next->labels; shared < last->len; shared++)
			starts[shared] = now;
		now += next->time;
	}
	g_free(starts);
}

void flamegraph_main(const struct options *options)
{
	const struct profile *profile = profile_read(options);
	const GPtrArray *notes = profile->fleet->notes;
	g_autoptr(GArray) all = profile_fold(profile);
	g_autoptr(GString) text = g_string_new(NULL);
	struct painter painter = { file_create(options->output), profile, 0, text };
	unsigned int levels = 0;

	fleet_warn(profile->fleet, 0);
	for (unsigned int i = 0; i < all->len; i++)
		levels = MAX(levels, g_array_index(all, struct folded, i).labels->len);
	painter.bottom = (notes->len + 2) * LINE + levels * PITCH;
	text_duration(text, profile->time);
	fprintf(painter.file, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\" font-family=\"sans-serif\" font-size=\"12\" style=\"background:white\">\n",
		painter.bottom);
	fprintf(painter.file, "<text x=\"3\" y=\"%u\" font-weight=\"bold\">%s %s the CPU. Click a frame to zoom in, or the background to zoom out.</text>\n",
		LINE, text->str, profile->off_cpu ? "off" : "on");
	for (unsigned int i = 0; i < notes->len; i++)
		fprintf(painter.file, "<text x=\"3\" y=\"%u\">Note: %s</text>\n", (i + 2) * LINE,
			markup(&painter, notes->pdata[i]));
	draw_frames(&painter, all, levels);
	fprintf(painter.file, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_js);
	file_close(painter.file, options->output);
}
