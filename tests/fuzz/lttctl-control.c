// SPDX-License-Identifier: GPL-2.0
/* The commands that talk to a daemon, given any answer. */
#include <string.h>

#include "control.h"
#include "lttctl.h"

void fuzz(struct input *input)
{
	static const char *const commands[] = {
		"status", "status --json", "stop", "pause", "snapshot", "enable fs_*",
	};
	const char *command = commands[take(input) % ARRAY_SIZE(commands)];
	struct reply reply;

	daemon_answer = (struct input){ (uint8_t *)&reply, sizeof(reply) - take(input) };
	memset(&reply, take(input), sizeof(reply));
	reply.version = CONTROL_VERSION;
	take_patches(input, &reply, sizeof(reply));
	run_tool(command);
}
