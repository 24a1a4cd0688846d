// SPDX-License-Identifier: GPL-2.0
#include "client.h"
#include "command.h"
#include "summary.h"

static int run_stop(int argc, char **argv)
{
	const char *name = only_operand(argc, argv);
	struct request request = { .operation = OP_STOP };
	struct device device;
	struct reply reply;

	die_on_error(device_open(&device));
	die_on_error(client_ask(&device, client_choose(name).text, &request, -1, &reply));
	return summary_stopped(stdout, &reply);
}

const struct command cmd_stop = {
	.name = "stop",
	.arguments = "[NAME]",
	.summary = "Stop a session, and return once its trace is complete",
	.run = run_stop,
};
