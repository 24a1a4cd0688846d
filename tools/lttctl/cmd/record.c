// SPDX-License-Identifier: GPL-2.0
/* Trace for as long as a command runs. Standard output is the command's alone. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "daemon/daemon.h"
#include "lib/launcher.h"
#include "summary.h"

static void cannot_run(const char *program)
{
	warn("cannot run %s: %m", program);
}

static int run_record(int argc, char **argv)
{
	struct options options;
	struct reply reply;
	struct launcher child;
	int connection, status;

	options_parse(&options, FOR_RECORD, argc, argv);
	if (launcher_fork(&child, argv + optind, cannot_run))
		die("cannot run %s: %m", argv[optind]);
	signal(SIGPIPE, SIG_IGN);
	snprintf(options.config.name, sizeof(options.config.name), "record-%d", getpid());
	if ((options.config.flags & LTT_SESSION_FOLLOW) &&
	    !options_have_rule(&options, LTT_RULE_PID))
		options_add_rule(&options, LTT_RULE_PID, child.pid);

	connection = daemon_start(&options, true, &reply);
	die_on_error(connection);
	if (launcher_release(&child))
		die("cannot start the command: %m");
	launcher_wait(&child, connection);

	if (daemon_stop(connection, options.config.name, &reply)) {
		warn("%s", last_error());
		status = EXIT_FAILURE;
	} else {
		status = summary_stopped(stderr, &reply);
	}

	if (child.status < 0) {
		warn("tracing has ended; waiting for %s (pid %d)", argv[optind], child.pid);
		launcher_finish(&child);
	}
	return child.status ?: status;
}

const struct command cmd_record = {
	.name = "record",
	.arguments = "[-o DIR] [OPTION...] -- CMD [ARGUMENT...]",
	.summary = "Trace while a command runs, and exit with its status",
	.help = session_options_help,
	.run = run_record,
};
