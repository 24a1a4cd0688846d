// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "command.h"
#include "daemon/daemon.h"
#include "summary.h"

static int run_collect(int argc, char **argv)
{
	struct options options;
	struct reply reply;
	int connection;

	options_parse(&options, FOR_COLLECT, argc, argv);
	connection = daemon_start(&options, !options.keep_running, &reply);
	die_on_error(connection);
	if (options.keep_running) {
		summary_started(&reply.status);
		return EXIT_SUCCESS;
	}
	die_on_error(daemon_stop(connection, options.config.name, &reply));
	return summary_stopped(stdout, &reply);
}

const struct command cmd_collect = {
	.name = "collect",
	.arguments = "[-o DIR] [OPTION...]",
	.summary = "Save the session that the kernel parameter ltt.boot began",
	.help = collect_options_help,
	.run = run_collect,
};
