// SPDX-License-Identifier: GPL-2.0
/* lttreport log: a line for each call, with its arguments. */
#include <unistd.h>

#include "line.h"
#include "report.h"
#include "selection.h"

static void take(void *data, const struct host *host, const struct line *line)
{
	if (selection_takes(host, line))
		line_write(data, host, line);
}

void log_main(const struct options *options)
{
	struct fleet *fleet = fleet_open(options, NEEDS_FILES);
	struct printer printer = { .file = stdout, .options = options };
	static char buffer[1 << 16];
	unsigned int announced;

	selection_check(fleet);
	for_each_host(host, fleet) {
		host_require(host, "log", entries_check(host));
		entries_watch(host, options->given & OPT_RAW ? DETAIL_RAW : DETAIL_FULL, take,
			      &printer);
		if (fleet->several)
			printer.host_width = MAX(printer.host_width, strlen(host->trace->host));
	}
	fleet_warn(fleet, 0);
	announced = fleet->notes->len;

	/* Lines that scroll by are progress enough. */
	if (isatty(STDOUT_FILENO))
		progress_disable();
	else
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	printer.text = g_string_new(NULL);
	if (options->given & OPT_JSON) {
		printer.json = output_open(stdout, OUTPUT_JSON, 0, 0);
		table_begin(printer.json, "log", NULL);
	}
	fleet_read(fleet);
	if (printer.json) {
		table_end(printer.json);
		fleet_put_summary(fleet, printer.json);
		output_close(printer.json);
	}
	fleet_warn(fleet, announced);
	g_string_free(printer.text, true);
}
