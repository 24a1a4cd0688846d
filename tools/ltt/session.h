/* SPDX-License-Identifier: GPL-2.0 */
/* Getting a live session from lttctl, which knows the filters and how to load the module. */
#ifndef LTT_SESSION_H
#define LTT_SESSION_H

#include <getopt.h>

#include "input/live/tap.h"
#include "report/fleet.h"

/* Becomes lttctl or lttreport, with the arguments from argv[1] on. */
_Noreturn void exec_tool(const char *name, char **argv);

/* The options that both commands hand to lttctl as they are. */
#define OPTION_FOR_LTTCTL	0x100
#define SESSION_OPTIONS							\
	{ "uid", required_argument, NULL, OPTION_FOR_LTTCTL },		\
	{ "cgroup", required_argument, NULL, OPTION_FOR_LTTCTL },	\
	{ "syscalls", required_argument, NULL, OPTION_FOR_LTTCTL },	\
	{ "events", required_argument, NULL, OPTION_FOR_LTTCTL },	\
	{ "no-argv", no_argument, NULL, OPTION_FOR_LTTCTL },		\
	{ "subbuf-size", required_argument, NULL, OPTION_FOR_LTTCTL },	\
	{ "subbufs", required_argument, NULL, OPTION_FOR_LTTCTL }

#define SESSION_HELP										\
	"  --uid USER,...         only tasks with these real uids\n"				\
	"  --cgroup PATH          only tasks in or below this cgroup\n"				\
	"  --syscalls CALL,...    have the kernel drop all other calls; fewer names are known\n"	\
	"  --events GLOB,...      record exactly these events\n"				\
	"  --no-argv              leave out the arguments of programs\n"			\
	"  --subbuf-size SIZE     of each part of a CPU's buffer (512k)\n"			\
	"  --subbufs N            how many parts it has (8)\n"

/* Adds --@name to the words for lttctl. @value may be NULL. */
void session_ask(GPtrArray *request, const char *name, const char *value);
/* Dies of the ':' or '?' that getopt_long() gave. */
_Noreturn void die_of_option(int result, char **argv);

/*
 * In the first run of the program, this has lttctl create the session and run the program
 * again, in the same process. There it returns the session. @argv starts with the command.
 */
struct tap *session_get(const GPtrArray *request, char **argv);
/* Has Ctrl-C and the like stop @tap, and a second one end us. Call it before tap_start(). */
void session_stop_on_signal(struct tap *tap);
/* For a thread, once the session is stopping: the output may block, so a signal must end us. */
_Noreturn void session_exit_on_signal(void);
/* Starts the session. The result has one host, and fleet_read() returns when the session stops. */
struct fleet *session_start(struct tap *tap, const struct options *options);

#endif /* LTT_SESSION_H */
