/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTCTL_COMMAND_H
#define LTTCTL_COMMAND_H

#include <getopt.h>

#include "util.h"

struct command {
	const char *name;
	const char *arguments;
	const char *summary;
	const char *help;			/* about the options, or NULL */
	int (*run)(int argc, char **argv);	/* returns the exit status */
};

extern const struct command cmd_start, cmd_stop, cmd_record, cmd_status, cmd_list, cmd_snapshot,
			    cmd_mark, cmd_pause, cmd_resume, cmd_enable, cmd_disable, cmd_collect,
			    cmd_recover, cmd_prepare;

int command_run(const struct command *command, int argc, char **argv);
void command_help(const struct command *command);

void usage_error(const char *format, ...) __printf(1, 2) __noreturn;

/*
 * getopt_long(), which here also deals with --help and with mistakes. @letters
 * starts with ":", or with "+:" to stop at the first operand.
 */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* For a command that has no options but --help. */
void no_options(int argc, char **argv);

/* For one that has only -o. Returns its value, or NULL. */
const char *output_option(int argc, char **argv);

/* The one operand that is left, or NULL if none is. */
const char *optional_operand(int argc, char **argv);
void no_operands(int argc, char **argv);

/* For a command that takes just [NAME]. */
const char *only_operand(int argc, char **argv);

#endif
