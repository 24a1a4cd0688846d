// SPDX-License-Identifier: GPL-2.0
/* pause and resume */
#include <stdlib.h>

#include "client.h"
#include "command.h"

static int switch_session(enum operation operation, int argc, char **argv)
{
	const char *name = only_operand(argc, argv);
	struct request request = { .operation = operation };
	struct device device;
	struct reply reply;

	die_on_error(device_open(&device));
	client_command(&device, name, &request, &reply);
	return EXIT_SUCCESS;
}

static int run_pause(int argc, char **argv)
{
	return switch_session(OP_PAUSE, argc, argv);
}

static int run_resume(int argc, char **argv)
{
	return switch_session(OP_RESUME, argc, argv);
}

const struct command cmd_pause = {
	.name = "pause",
	.arguments = "[NAME]",
	.summary = "Record nothing until resume",
	.run = run_pause,
};

const struct command cmd_resume = {
	.name = "resume",
	.arguments = "[NAME]",
	.summary = "Go on recording after a pause",
	.run = run_resume,
};
