// SPDX-License-Identifier: GPL-2.0
#include "client.h"
#include "command.h"
#include "summary.h"

static int run_stop(int argc, char **argv)
{
	static const struct option options[] = {
		{ "force", no_argument, NULL, 'f' },
		{ }
	};
	struct request request = { .operation = OP_STOP };
	struct device device;
	struct reply reply;
	const char *name;

	while (next_option(argc, argv, ":", options) != -1)
		request.operation = OP_FORCE_STOP;
	name = optional_operand(argc, argv);
	die_on_error(device_open(&device));
	die_on_error(client_ask(&device, client_choose(name).text, &request, -1, &reply));
	return summary_stopped(stdout, &reply);
}

const struct command cmd_stop = {
	.name = "stop",
	.arguments = "[NAME] [--force]",
	.summary = "Stop a session, and return once its trace is complete",
	.help = "  --force                  end a flight recorder even if it cannot be saved\n",
	.run = run_stop,
};
