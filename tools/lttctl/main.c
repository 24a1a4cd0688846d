// SPDX-License-Identifier: GPL-2.0
/* lttctl controls the ltt tracer. See docs/lttctl.md. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/ltt.h>

#include "command.h"
#include "error.h"
#include "text.h"

static const struct command *const commands[] = {
	&cmd_start,
	&cmd_stop,
	&cmd_record,
	&cmd_status,
	&cmd_list,
	&cmd_snapshot,
	&cmd_mark,
	&cmd_pause,
	&cmd_resume,
	&cmd_enable,
	&cmd_disable,
	&cmd_collect,
	&cmd_recover,
	&cmd_prepare,
};

static void print_commands(FILE *out)
{
	fputs("usage: lttctl COMMAND [ARGUMENT...]\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\n'lttctl COMMAND --help' describes one command.\n", out);
}

static const struct command *find_command(const char *name)
{
	struct nearest nearest = { .word = name };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(commands[i]->name, name))
			return commands[i];
		nearest_offer(&nearest, commands[i]->name);
	}
	usage_error("unknown command '%s'; did you mean '%s'?", name, nearest.name);
}

/* If one of the three were closed, a file of ours would get its messages. */
static void reserve_standard_descriptors(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	close_fd(&fd);
}

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	reserve_standard_descriptors();
	setvbuf(stderr, NULL, _IOLBF, 0);
	if (argc < 2) {
		print_commands(stderr);
		return EXIT_USAGE;
	}

	if (!strcmp(argv[1], "--version"))
		printf("lttctl, for version %d of the ltt interface\n", LTT_API_VERSION);
	else if (strcmp(argv[1], "help") && strcmp(argv[1], "--help") && strcmp(argv[1], "-h"))
		status = command_run(find_command(argv[1]), argc - 1, argv + 1);
	else if (argc > 2)
		command_help(find_command(argv[2]));
	else
		print_commands(stdout);

	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
	return status;
}
