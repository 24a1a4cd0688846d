// SPDX-License-Identifier: GPL-2.0
/* ltt: the one name to learn. It has two commands, and passes the others on. See docs/ltt.md. */
#include <fcntl.h>
#include <unistd.h>

#include "disk.h"
#include "session.h"
#include "top/top.h"
#include "trace/trace.h"

static const struct command {
	const char *section;	/* which it begins, in the help */
	const char *name, *help;
	const char *program;
	int (*main)(int argc, char **argv);
} commands[] = {
	{ "Watch what is happening now",
	  "trace", "each syscall as it is made, like strace", NULL, trace_main },
	{ NULL, "top", "which processes, calls, files and connections are busy", NULL, top_main },

	{ "Record a trace, to look at later",
	  "record", "for as long as a command runs", "lttctl", NULL },
	{ NULL, "start", "in the background; with --flight, only the last moments", "lttctl",
	  NULL },
	{ NULL, "stop", "end that, and complete the trace", "lttctl", NULL },
	{ NULL, "snapshot", "save the last moments, and go on", "lttctl", NULL },
	{ NULL, "status", "what is being recorded", "lttctl", NULL },

	{ "Find out why something was slow",
	  "time", "where the time of each thread went", "lttreport", NULL },
	{ NULL, "stalls", "the slowest calls, and those that never came back", "lttreport", NULL },
	{ NULL, "critical-path", "what a process was waiting for, step by step", "lttreport",
	  NULL },
	{ NULL, "profile", "the functions in which it ran, or waited", "lttreport", NULL },
	{ NULL, "syscalls", "counts, errors and latencies of each syscall", "lttreport", NULL },
	{ NULL, "diff", "what changed between a good run and a bad one", "lttreport", NULL },

	{ "Find out what a program did",
	  "log", "its calls, one to a line", "lttreport", NULL },
	{ NULL, "files", "the files that it used, or did not find", "lttreport", NULL },
	{ NULL, "net", "its connections and pipes", "lttreport", NULL },
	{ NULL, "procs", "the processes that it ran, and how they ended", "lttreport", NULL },
	{ NULL, "sql", "any other question, in SQL", "lttreport", NULL },

	{ "Check a trace, or pass it on",
	  "info", "what it holds, and whether any of it was lost", "lttreport", NULL },
	{ NULL, "html", "a page in which to explore a trace", "lttreport", NULL },
	{ NULL, "export", "for Perfetto, SQLite and other tools", "lttreport", NULL },
	{ NULL, "repair", "copy what can be read of a damaged one", "lttreport", NULL },

	{ "Steer a recording",
	  "list", "the events that this kernel can give", "lttctl", NULL },
	{ NULL, "mark", "put a line of text into the trace", "lttctl", NULL },
	{ NULL, "pause", "record nothing for a while", "lttctl", NULL },
	{ NULL, "resume", "go on after that", "lttctl", NULL },
	{ NULL, "enable", "add events", "lttctl", NULL },
	{ NULL, "disable", "take events away", "lttctl", NULL },
	{ NULL, "prepare", "hand a new session to a program of your own", "lttctl", NULL },

	{ "Look into a boot or a crash",
	  "collect", "save what was recorded since the kernel started", "lttctl", NULL },
	{ NULL, "recover", "get the last moments out of a memory dump", "lttctl", NULL },
};

static void usage(FILE *file)
{
	fputs("Usage: ltt COMMAND [OPTION...]\n", file);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (commands[i].section)
			fprintf(file, "\n%s:\n", commands[i].section);
		fprintf(file, "  %-15s%s\n", commands[i].name, commands[i].help);
	}
	fputs("\nTo begin, try 'sudo ltt trace -- ls'. 'ltt COMMAND --help' lists a command's options.\n",
	      file);
}

/* @argv starts with the program, and then has the command. */
static int run(int argc, char **argv)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (strcmp(commands[i].name, argv[1]))
			continue;
		if (commands[i].main)
			return commands[i].main(argc - 1, argv + 1);
		exec_tool(commands[i].program, argv);
	}
	die_usage("unknown command '%s'", argv[1]);
}

/* If one of the three were closed, a file of ours would get its messages. */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) != fd)
			die("cannot open /dev/null");
}

int main(int argc, char **argv)
{
	program_name = "ltt";
	reserve_standard_descriptors();
	if (argc < 2) {
		usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version"))
		exec_tool("lttctl", argv);
	if (strcmp(argv[1], "--help") && strcmp(argv[1], "-h") && strcmp(argv[1], "help"))
		return run(argc, argv);
	if (argc > 2)
		return run(3, (char *[]){ argv[0], argv[2], (char *)"--help", NULL });
	usage(stdout);
	file_close(stdout, "the output");
	return 0;
}
