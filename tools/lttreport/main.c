// SPDX-License-Identifier: GPL-2.0
/* lttreport: answers from a kernel trace. */
#include <signal.h>
#include <sys/resource.h>

#include "disk.h"
#include "export/export.h"
#include "lib/values.h"
#include "profile/commands.h"
#include "repair/repair.h"
#include "report/diff.h"
#include "report/report.h"
#include "sql/sql.h"

#define OPT_TABLES	(OPT_JSON | OPT_SELECT | OPT_TOP)
#define PROFILE_OPTIONS	(OPT_OFF_CPU | OPT_SYMBOLS)
#define FORMATS		"ctf, flamegraph, lttng, perfetto, perfetto-proto, pprof, sqlite"

static void export_main(const struct options *options)
{
	static const struct {
		const char *name;
		void (*main)(const struct options *options);
		unsigned int options;	/* of PROFILE_OPTIONS */
	} formats[] = {
		{ "ctf", plain_main, 0 }, { "flamegraph", flamegraph_main, PROFILE_OPTIONS },
		{ "lttng", lttng_main, 0 }, { "perfetto", perfetto_main, 0 },
		{ "perfetto-proto", perfetto_proto_main, OPT_SYSROOT | OPT_DEBUG_DIR },
		{ "pprof", pprof_main, PROFILE_OPTIONS }, { "sqlite", sqlite_main, 0 },
		{ "svg", svg_main, 0 },
	};
	size_t i = 0;

	if (!options->format)
		die_usage("'export' needs --format " FORMATS " or svg");
	while (g_ascii_strcasecmp(options->format, formats[i].name))
		if (++i == G_N_ELEMENTS(formats))
			die_usage("unknown format '%s'; there are " FORMATS " and svg",
				  options->format);
	if (options->given & PROFILE_OPTIONS & ~formats[i].options)
		die_usage("--off-cpu, --lines, --sysroot and --debug-dir are for the formats flamegraph and pprof; perfetto-proto takes the last two");
	formats[i].main(options);
}

static const struct command {
	const char *name, *operands, *help;
	unsigned int options;
	const struct report *report;
	void (*main)(const struct options *options);
} commands[] = {
	{ "time", "DIR...", "user, kernel and waiting time by thread, process, cgroup and CPU",
	  OPT_TABLES, &time_report, NULL },
	{ "syscalls", "DIR...", "counts, errors and latencies of each syscall",
	  OPT_TABLES | OPT_HISTOGRAM | OPT_USED, &syscalls_report, NULL },
	{ "log", "DIR...", "a line for each syscall of every process, in the manner of strace",
	  OPT_JSON | OPT_SELECT | OPT_LINES | OPT_STAMPS | OPT_RAW | OPT_IP | OPT_STACKS |
	  OPT_SYMBOLS, NULL, log_main },
	{ "files", "DIR...", "bytes, calls and time for each file and socket",
	  OPT_TABLES, &files_report, NULL },
	{ "net", "DIR...",
	  "connections, listeners and pipes, with their processes, bytes and results",
	  OPT_TABLES, &net_report, NULL },
	{ "procs", "DIR...", "the tree of processes, with their arguments and how they ended",
	  OPT_TABLES, &procs_report, NULL },
	{ "stalls", "DIR...", "slow calls, stalled event loops, deadlocks, and calls still blocked",
	  OPT_TABLES, &stalls_report, NULL },
	{ "critical-path", "DIR", "the threads and waits that decided how long a process took",
	  OPT_TABLES, NULL, critical_main },
	{ "profile", "DIR...", "the functions in which threads ran, or waited",
	  OPT_TABLES | OPT_OFF_CPU | OPT_FOLDED | OPT_SYMBOLS, NULL, profile_main },
	{ "info", "DIR...", "what the trace holds, and whether any of it was lost",
	  OPT_TABLES, &info_report, NULL },
	{ "sql", "QUERY DIR...", "the answer to a query in SQL",
	  OPT_TABLES | OPT_CSV, NULL, sql_main },
	{ "diff", "BEFORE AFTER", "what changed between two traces, program by program",
	  OPT_JSON | OPT_HOST | OPT_COMM | OPT_BEGIN | OPT_END | OPT_TOP, NULL, diff_main },
	{ "html", "DIR... -o FILE", "one page in which to explore the trace, with every call",
	  OPT_SELECT | OPT_TOP | OPT_OUTPUT | OPT_SYMBOLS, NULL, html_main },
	{ "export", "--format FORMAT DIR... -o PATH",
	  "the trace as plain CTF, for Perfetto, pprof, SQLite or LTTng's readers, or as a picture",
	  OPT_SELECT | OPT_TOP | OPT_OUTPUT | OPT_FORMAT | OPT_OFF_CPU | OPT_SYMBOLS, NULL,
	  export_main },
	{ "repair", "DIR -o NEW", "copy what can be read of a damaged trace",
	  OPT_HOST | OPT_OUTPUT, NULL, repair_main },
};

static void usage(FILE *file)
{
	fputs("Usage: lttreport COMMAND [OPTION...] DIR...\n\n", file);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(file, "  %-15s%s\n", commands[i].name, commands[i].help);
	fputs("\nDIR is a trace of ltt or LTTng, or a directory with one for each of some hosts.\n"
	      "'lttreport COMMAND --help' lists a command's options.\n", file);
}

static void command_usage(const struct command *command)
{
	printf("Usage: lttreport %s [OPTION...] %s\n\n%c%s.\n\n", command->name,
	       command->operands, g_ascii_toupper(command->help[0]), command->help + 1);
	options_help(command->options);
	if (command->main == sql_main)
		sql_list_tables();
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

/* The directory in which writing to @path, or making it with its parents, changes a file. */
static char *directory_touched(const char *path)
{
	char *place = g_strdup(path), *next;

	/* Not realpath(), which cannot follow a link to a file that is yet to be made. */
	for (int i = 0; i < PATH_MAX && !g_file_test(place, G_FILE_TEST_IS_DIR); i++) {
		g_autofree char *target = g_file_read_link(place, NULL);
		g_autofree char *parent = g_path_get_dirname(place);

		if (target && !g_path_is_absolute(target))
			next = g_build_filename(parent, target, NULL);
		else
			next = g_strdup(target ?: parent);
		g_free(place);
		place = next;
	}
	return place;
}

static void refuse_output_in_trace(const char *output)
{
	g_autofree char *directory = directory_touched(output);

	if (is_chunk(directory))
		die("cannot write %s: %s is a trace, which other files would spoil; give -o a place outside it",
		    output, directory);
}

static void run_command(int argc, char **argv)
{
	const struct command *command = command_find(argv[0]);
	static struct options options;

	/* A query may begin with a comment, which is no option. */
	for (int i = 1; command->main == sql_main && i < argc; i++)
		if (g_str_has_prefix(argv[i], "--") && strchr(argv[i], '\n') &&
		    !g_ascii_isalpha(argv[i][2]))
			argv[i] = strchr(argv[i], '\n');
	options_parse(&options, argc, argv, command->options);
	if (options.output && !value_is_stdout(options.output))
		refuse_output_in_trace(options.output);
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
