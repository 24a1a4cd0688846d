// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "command.h"
#include "daemon/daemon.h"
#include "summary.h"

static int run_start(int argc, char **argv)
{
	struct options options;
	struct reply reply;

	options_parse(&options, FOR_START, argc, argv);
	die_on_error(daemon_start(&options, false, &reply));
	summary_started(&reply);
	return EXIT_SUCCESS;
}

const struct command cmd_start = {
	.name = "start",
	.arguments = "[NAME] [-o DIR] [OPTION...]",
	.summary = "Start a session, and return once it records",
	.help = session_options_help,
	.run = run_start,
};
