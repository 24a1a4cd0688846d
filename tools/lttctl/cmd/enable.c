// SPDX-License-Identifier: GPL-2.0
/* enable and disable */
#include <stdlib.h>

#include "client.h"
#include "command.h"

static int change_events(enum operation operation, int argc, char **argv)
{
	struct request request = { .operation = operation };
	struct catalog catalog;
	struct reply reply;
	const char *name;

	no_options(argc, argv);
	if (optind == argc)
		usage_error("name the events to %s", argv[0]);
	if (argc - optind > 2)
		usage_error("too many arguments; separate events with commas, and quote globs");
	name = argc - optind == 2 ? argv[optind] : NULL;

	catalog_open(&catalog);
	catalog_select_events(&catalog, argv[argc - 1], operation == OP_ENABLE, &request.events);
	if (operation == OP_ENABLE)
		catalog_drop_unavailable(&catalog, &request.events);
	client_command(&catalog.device, name, &request, &reply);
	catalog_close(&catalog);
	return EXIT_SUCCESS;
}

static int run_enable(int argc, char **argv)
{
	return change_events(OP_ENABLE, argc, argv);
}

static int run_disable(int argc, char **argv)
{
	return change_events(OP_DISABLE, argc, argv);
}

const struct command cmd_enable = {
	.name = "enable",
	.arguments = "[NAME] GLOB,...",
	.summary = "Add events to a session",
	.run = run_enable,
};

const struct command cmd_disable = {
	.name = "disable",
	.arguments = "[NAME] GLOB,...",
	.summary = "Take events out of a session",
	.run = run_disable,
};
