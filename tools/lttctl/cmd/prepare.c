// SPDX-License-Identifier: GPL-2.0
/*
 * Sets up a session for a program that reads it live, such as "ltt trace". The kernel leaves
 * out the syscalls of the process that created a session, so the program takes over this one.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "daemon/session.h"
#include "error.h"

static int run_prepare(int argc, char **argv)
{
	struct options options;
	struct session session;
	char value[64];

	options_parse(&options, FOR_PREPARE, argc, argv);
	snprintf(options.config.name, sizeof(options.config.name), "live-%d", getpid());
	die_on_error(session_prepare(&session, &options));
	snprintf(value, sizeof(value), "%d %u %u", session.device.fd, session.config.subbuf_size,
		 session.config.nr_subbufs);
	if (!fcntl(session.device.fd, F_SETFD, 0) && !setenv("LTT_SESSION", value, 1))
		execvp(argv[optind], argv + optind);
	die("cannot run %s: %m", argv[optind]);
}

const struct command cmd_prepare = {
	.name = "prepare",
	.arguments = "[OPTION...] -- PROGRAM [ARGUMENT...]",
	.summary = "Create a session for a program that reads it live, and run that",
	.help = prepare_options_help,
	.run = run_prepare,
};
