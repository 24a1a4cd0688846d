// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "boot.h"
#include "command.h"
#include "daemon/daemon.h"
#include "device.h"
#include "summary.h"

/* The daemon explains the other reasons why there may be no session. */
static void check_module_was_loaded(void)
{
	struct device device;

	die_on_error(device_open(&device));
	close_fd(&device.fd);
	if (boot_was_missed())
		die("there is no boot session to collect: %s; %s",
		    "the kernel's command line has ltt.boot=, but nothing loaded the ltt module during the boot",
		    "see 'Tracing from boot' in 'man lttctl'");
}

static int run_collect(int argc, char **argv)
{
	struct options options;
	struct reply reply;
	int connection;

	options_parse(&options, FOR_COLLECT, argc, argv);
	check_module_was_loaded();
	connection = daemon_start(&options, !options.keep_running, &reply);
	die_on_error(connection);
	printf("Recording began %s. Nothing earlier is in the trace.\n", boot_began().text);
	fflush(stdout);
	if (options.keep_running) {
		summary_started(&reply);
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
