// SPDX-License-Identifier: GPL-2.0
/* What the commands' command lines have in common. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "error.h"
#include "text.h"

static const struct command *running;

int command_run(const struct command *command, int argc, char **argv)
{
	running = command;
	return command->run(argc, argv);
}

void command_help(const struct command *command)
{
	printf("usage: lttctl %s %s\n\n%s.\n", command->name, command->arguments, command->summary);
	if (command->help)
		printf("\n%s", command->help);
}

void usage_error(const char *format, ...)
{
	char text[ERROR_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	warn("%s", text);
	if (running)
		fprintf(stderr, "Try 'lttctl %s --help'.\n", running->name);
	else
		fputs("Try 'lttctl --help'.\n", stderr);
	exit(EXIT_USAGE);
}

static __noreturn void unknown_option(char *word, const struct option *options)
{
	struct nearest nearest = { .word = word + strspn(word, "-") };

	word[strcspn(word, "=")] = '\0';
	for (; options->name; options++)
		nearest_offer(&nearest, options->name);
	if (!nearest.name)
		usage_error("unknown option '%s'", word);
	if (!strcmp(nearest.name, nearest.word))
		usage_error("%s takes no value", word);
	usage_error("unknown option '%s'; did you mean '--%s'?", word, nearest.name);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int option = getopt_long(argc, argv, letters, options, NULL);
	char *word = argv[optind - 1];
	bool is_long = !strncmp(word, "--", 2);

	if (option == ':')
		usage_error("%s needs a value", word);
	if (option != '?')
		return option;

	if (optopt == 'h' || !strcmp(word, "--help")) {
		command_help(running);
		exit(EXIT_SUCCESS);
	}
	if (!is_long)
		usage_error("unknown option '-%c'", optopt);
	unknown_option(word, options);
}

void no_options(int argc, char **argv)
{
	static const struct option none[] = { { } };

	next_option(argc, argv, ":", none);
}

const char *output_option(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ }
	};
	const char *output = NULL;

	while (next_option(argc, argv, ":o:", options) != -1)
		output = optarg;
	return output;
}

void no_operands(int argc, char **argv)
{
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
}

const char *optional_operand(int argc, char **argv)
{
	const char *operand = optind < argc ? argv[optind++] : NULL;

	no_operands(argc, argv);
	return operand;
}

const char *only_operand(int argc, char **argv)
{
	no_options(argc, argv);
	return optional_operand(argc, argv);
}
