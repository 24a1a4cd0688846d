// SPDX-License-Identifier: GPL-2.0
/* lttreport html: the timeline and every table, in one page that needs nothing else. */
#include <math.h>

#include "disk.h"
#include "embed.h"
#include "export/export.h"
#include "output/text.h"
#include "export/timeline.h"

#define DEFAULT_ROWS	200
/* Of a segment, in the page's data. */
#define SHARES		1000

EMBED(page_css, "export/viewer/page/page.css");
EMBED(page_html, "export/viewer/page/page.html");
EMBED(page_js, "export/viewer/page/page.js");

static const struct report *const reports[] = {
	&time_report, &syscalls_report, &files_report, &procs_report, &stalls_report, &info_report,
};

/* A label's number in the page's list of them; 0 is for none. */
static unsigned int label_number(GPtrArray *labels, GHashTable *numbers, const char *label)
{
	unsigned int number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, label));

	if (number || !label)
		return number;
	g_ptr_array_add(labels, (void *)label);
	g_hash_table_insert(numbers, (void *)label, GUINT_TO_POINTER(labels->len));
	return labels->len;
}

/* Each is its length, its label and its state, and for STATE_MIXED the shares. */
static void append_segments(GString *json, const struct track *track, GPtrArray *labels,
			    GHashTable *numbers)
{
	for (unsigned int i = 0; i < track->segments->len; i++) {
		const struct segment *segment = &g_array_index(track->segments, struct segment, i);

		g_string_append_printf(json, "%s%llu,%u,%d", i ? "," : "", segment->length,
				       label_number(labels, numbers, segment->label),
				       segment->state);
		for (int state = 0; segment->state == STATE_MIXED && state < NR_STATES; state++)
			text_int(g_string_append_c(json, ','),
				 lround((double)segment->in[state] * SHARES / segment->length));
	}
}

static void write_data(FILE *file, const struct timeline *timeline)
{
	GPtrArray *tracks = timeline_tracks(timeline, 0), *labels = g_ptr_array_new();
	GString *json = g_string_new(NULL), *name = g_string_new(NULL);
	GHashTable *numbers = g_hash_table_new(NULL, NULL);
	const struct fleet *fleet = timeline->fleet;
	u64 origin = fleet->extent.begin;

	g_string_printf(json, "{\"from\":%llu,\"to\":%llu,\"quantum\":%llu,\"states\":[",
			fleet->from - origin, fleet->to - origin, timeline->quantum);
	for (int state = 0; state < NR_STATES; state++)
		g_string_append_printf(json, "%s{\"name\":\"%s\",\"colour\":\"%s\"}",
				       state ? "," : "", state_name(state), state_colour(state));
	g_string_append(json, "],\"tracks\":[");
	for (unsigned int i = 0; i < tracks->len; i++) {
		const struct track *track = tracks->pdata[i];

		track_name(name, track);
		g_string_append(json, i ? ",\n{\"name\":" : "\n{\"name\":");
		text_json_escaped(json, name->str);
		g_string_append_printf(json, ",\"cpu\":%s,\"begin\":%llu,\"segments\":[",
				       track->thread ? "false" : "true", track->begin - origin);
		append_segments(json, track, labels, numbers);
		fprintf(file, "%s]}", json->str);
		g_string_truncate(json, 0);
	}
	g_string_append(json, "],\n\"labels\":[\"\"");
	for (unsigned int i = 0; i < labels->len; i++) {
		text_escape(g_string_truncate(name, 0), labels->pdata[i]);
		text_json_escaped(g_string_append_c(json, ','), name->str);
	}
	fprintf(file, "%s]}", json->str);

	g_hash_table_unref(numbers);
	g_string_free(json, true);
	g_string_free(name, true);
	g_ptr_array_unref(labels);
	g_ptr_array_unref(tracks);
}

static void write_head(FILE *file, char *const *directories)
{
	GString *path = g_string_new(NULL), *title = g_string_new(NULL);

	text_words(path, directories);
	text_markup(title, path->str);
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n", file);
	fputs("<meta name=\"viewport\" content=\"width=device-width\">\n", file);
	fputs("<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n",
	      file);
	fprintf(file, "<title>%s</title>\n<style>\n%s</style>\n<h1>%s</h1>\n", title->str,
		page_css, title->str);
	g_string_free(path, true);
	g_string_free(title, true);
}

/* Its parts, from the hosts whose traces allow it. */
static GPtrArray *start_report(const struct report *report, const struct fleet *fleet)
{
	GPtrArray *parts = g_ptr_array_new();

	for_each_host(host, fleet) {
		const char *missing = report->check ? report->check(host) : NULL;

		if (missing)
			host_leave_out(host, report->name, missing);
		else
			g_ptr_array_add(parts, report->start(host));
	}
	return parts;
}

void html_main(const struct options *options)
{
	struct fleet *fleet = fleet_open(options, NEEDS_FILES | NEEDS_DEAD | NEEDS_OUTSIDE);
	GPtrArray *parts[G_N_ELEMENTS(reports)];
	struct timeline *timeline;
	struct output *out;
	FILE *file;

	for_each_host(host, fleet)
		host_require(host, "html", time_report.check(host));
	file = file_create(options->output);
	for (size_t i = 0; i < G_N_ELEMENTS(reports); i++)
		parts[i] = start_report(reports[i], fleet);
	timeline = timeline_start(fleet);
	fleet_read(fleet);
	fleet_warn(fleet, 0);

	write_head(file, options->directories);
	out = output_open(file, OUTPUT_HTML, fleet->extent.begin,
			  options_top(options, DEFAULT_ROWS));
	put_notes(out, fleet->notes);
	fputs(page_html, file);
	for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
		if (parts[i]->len) {
			fprintf(file, "<section id=\"%s\">\n", reports[i]->name);
			reports[i]->print(fleet, parts[i], out);
			fputs("</section>\n", file);
		}
		g_ptr_array_unref(parts[i]);
	}
	output_close(out);
	fputs("<script type=\"application/json\" id=\"data\">", file);
	write_data(file, timeline);
	fprintf(file, "</script>\n<script>\n%s</script>\n</html>\n", page_js);
	file_close(file, options->output);
}
