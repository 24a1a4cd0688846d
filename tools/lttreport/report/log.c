// SPDX-License-Identifier: GPL-2.0
/* lttreport log: a line for each call, with its arguments. */
#include <unistd.h>

#include "line.h"
#include "report.h"
#include "selection.h"
#include "symbols/callers.h"
#include "symbols/resolver.h"

struct logger {
	struct printer *printer;
	struct callers *callers;	/* or NULL */
};

static void take(void *data, const struct host *host, const struct line *line)
{
	const struct logger *logger = data;
	struct line fuller;

	if (!selection_takes(host, line))
		return;
	if (logger->callers) {
		fuller = *line;
		callers_describe(logger->callers, &fuller);
		line = &fuller;
	}
	line_write(logger->printer, host, line);
}

void log_main(const struct options *options)
{
	const bool origins = options->given & (OPT_IP | OPT_STACKS);
	struct fleet *fleet = fleet_open(options, origins ? RESOLVER_NEEDS : NEEDS_FILES);
	struct logger *loggers = g_new(struct logger, fleet->nr_hosts);
	struct printer printer = { .file = stdout, .options = options };
	static char buffer[1 << 16];
	unsigned int announced;

	selection_check(fleet);
	for_each_host(host, fleet) {
		struct logger *logger = &loggers[host - fleet->hosts];

		host_require(host, "log", entries_check(host));
		*logger = (struct logger){ &printer, NULL };
		if (origins)
			logger->callers = callers_watch(host, resolver_new(host));
		entries_watch(host, options->given & OPT_RAW ? DETAIL_RAW : DETAIL_FULL, take,
			      logger);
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
	g_free(loggers);
}
