// SPDX-License-Identifier: GPL-2.0
/* One report as a command. */
#include "report.h"

void report_main(const struct report *report, const struct options *options)
{
	struct fleet *fleet = fleet_open(options, report->needs);
	bool json = options->given & OPT_JSON;
	GPtrArray *parts = g_ptr_array_new();
	struct output *out;

	for_each_host(host, fleet) {
		host_require(host, report->name, report->check ? report->check(host) : NULL);
		g_ptr_array_add(parts, report->start(host));
	}
	fleet_read(fleet);

	/* A person sees the notes above the tables; a script may never look. */
	if (json)
		fleet_warn(fleet, 0);
	out = output_open(stdout, json ? OUTPUT_JSON : OUTPUT_TEXT, fleet->extent.begin,
			  options_top(options, json ? 0 : report->rows));
	fleet_put_summary(fleet, out);
	report->print(fleet, parts, out);
	output_close(out);
	g_ptr_array_unref(parts);
}
