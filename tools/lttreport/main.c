// SPDX-License-Identifier: GPL-2.0
/* lttreport: answers from a kernel trace. */
#include <signal.h>
#include <sys/resource.h>

#include "report/report.h"

#define OPT_TABLES	(OPT_JSON | OPT_SELECT | OPT_TOP)

static const struct command {
	const char *name, *operands, *help;
	unsigned int options;
	const struct report *report;
	void (*main)(const struct options *options);
} commands[] = {
	{ "time", "DIR", "user, kernel and waiting time by thread, process, cgroup and CPU",
	  OPT_TABLES, &time_report, NULL },
	{ "info", "DIR", "what the trace holds, and whether any of it was lost",
	  OPT_TABLES, &info_report, NULL },
};

static void usage(FILE *file)
{
	fputs("Usage: lttreport COMMAND [OPTION...] DIR\n\n", file);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(file, "  %-10s%s\n", commands[i].name, commands[i].help);
	fputs("\nDIR is a trace of ltt or LTTng, or a directory that holds one.\n"
	      "'lttreport COMMAND --help' lists a command's options.\n", file);
}

static void command_usage(const struct command *command)
{
	printf("Usage: lttreport %s [OPTION...] %s\n\n%c%s.\n\n", command->name,
	       command->operands, g_ascii_toupper(command->help[0]), command->help + 1);
	options_help(command->options);
}

static const struct command *command_find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (!strcmp(commands[i].name, name))
			return &commands[i];
	if (g_file_test(name, G_FILE_TEST_IS_DIR))
		die_usage("a command must come first, as in 'lttreport time %s'", name);
	die_usage("unknown command '%s'", name);
}

static void prepare_process(void)
{
	struct rlimit files;

	/* "| head" ends us quietly, even under a parent that ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	/* libbabeltrace2 holds a file open for each CPU of each open chunk. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static void run_command(int argc, char **argv)
{
	const struct command *command = command_find(argv[0]);
	static struct options options;

	options_parse(&options, argc, argv, command->options);
	if (options.given & OPT_HELP)
		command_usage(command);
	else if (command->report)
		report_main(command->report, &options);
	else
		command->main(&options);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		usage(stderr);
		return EXIT_USAGE;
	}
	prepare_process();
	if (strcmp(argv[1], "--help") && strcmp(argv[1], "-h") && strcmp(argv[1], "help"))
		run_command(argc - 1, argv + 1);
	else if (argc > 2)
		command_usage(command_find(argv[2]));
	else
		usage(stdout);
	file_close(stdout, "the output");
	return 0;
}
