// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "client.h"
#include "command.h"
#include "summary.h"

static int run_snapshot(int argc, char **argv)
{
	const char *output = output_option(argc, argv);
	const char *given = optional_operand(argc, argv);
	struct request request = { .operation = OP_SNAPSHOT };
	struct dir dir = { .fd = -1 };
	struct session_name name;
	struct device device;
	struct reply reply;
	int error;

	die_on_error(device_open(&device));
	name = client_choose(given);

	/* Made here, since the path and the user are ours and not the daemon's. */
	if (output) {
		die_on_error(dir_create(&dir, output));
		request.owner = dir.owner;
		copy_string(request.path, dir.path, sizeof(request.path));
	}
	error = client_ask(&device, name.text, &request, dir.fd, &reply);
	dir_abandon(&dir);
	die_on_error(error);
	if (reply.failed)
		die("%s", reply.error);

	summary_written(stdout, &reply.snapshot, reply.status.lost);
	return EXIT_SUCCESS;
}

const struct command cmd_snapshot = {
	.name = "snapshot",
	.arguments = "[NAME] [-o DIR]",
	.summary = "Save what a flight recorder holds, and let it run on",
	.help = "  -o, --output DIR         default: snapshot-N in the session's directory\n",
	.run = run_snapshot,
};
