// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "disk.h"
#include "habits.h"
#include "lib/values.h"
#include "session.h"

/* The log has no use for the changes of mode, which are a third of all events. */
#define USUAL_EVENTS	"default,-kernel_trap_*,-kernel_page_fault_*,-kernel_irq_*,-kernel_user_*,-irq_*,-softirq_*"

#define LETTERS		"+:hp:fo:AcCe:P:ZztTyq"
#define LACKED_LETTERS	"abdDEFiIknNOrsSuUvVwxXY"

enum { OPTION_ALL = OPTION_FOR_LTTCTL + 1, OPTION_HIDE, OPTION_COMM, OPTION_ERROR, OPTION_SLOWER,
	OPTION_STATUS, OPTION_JSON, OPTION_RAW };

static const char help[] =
	"Usage: ltt trace [OPTION...] [-- CMD [ARGUMENT...]]\n"
	"\n"
	"Show each syscall as it is made: those of CMD, of some processes, or of the whole system.\n"
	"\nWhom to trace:\n"
	"  -p, --pid PID,...      these processes, with all their threads\n"
	"  -f, --follow           and their descendants, or those of CMD\n"
	"  --all                  the whole system, for as long as CMD runs\n"
	"  --comm NAME            only processes or threads of this name; may be repeated\n"
	"  --hide PID,...         not these processes\n"
	"\nWhich calls to show:\n"
	"  -e, --trace CALL,...   as in -e trace=openat,%file,%network, or -e '!futex'\n"
	"  -P, --path PATH        those on this file, or below this DIRECTORY/\n"
	"  -Z, --failed           those that failed\n"
	"  -z, --successful       those that succeeded\n"
	"  --error NAME,...       those that failed with one of these, such as ENOENT\n"
	"  --slower TIME          those that took at least this long, such as 10ms\n"
	"\nOutput:\n"
	"  -o, --output FILE      default: standard error with CMD, else standard output\n"
	"  -A, --append           add to FILE\n"
	"  -c, --summary-only     only count the calls, and print a table at the end\n"
	"  -C, --summary          that table after the lines\n"
	"  -t, --time-of-day      stamp lines with it; -tt for microseconds, -ttt since 1970\n"
	"  --json                 a JSON object on each line\n"
	"  --raw                  values as they were recorded\n"
	"\nAs in lttctl:\n"
	SESSION_HELP;

static const struct option longs[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "pid", required_argument, NULL, 'p' },
	{ "attach", required_argument, NULL, 'p' },
	{ "follow", no_argument, NULL, 'f' },
	{ "follow-forks", no_argument, NULL, 'f' },
	{ "all", no_argument, NULL, OPTION_ALL },
	{ "comm", required_argument, NULL, OPTION_COMM },
	{ "hide", required_argument, NULL, OPTION_HIDE },
	{ "trace", required_argument, NULL, 'e' },
	{ "path", required_argument, NULL, 'P' },
	{ "trace-path", required_argument, NULL, 'P' },
	{ "failed", no_argument, NULL, 'Z' },
	{ "failed-only", no_argument, NULL, 'Z' },
	{ "successful", no_argument, NULL, 'z' },
	{ "successful-only", no_argument, NULL, 'z' },
	{ "status", required_argument, NULL, OPTION_STATUS },
	{ "error", required_argument, NULL, OPTION_ERROR },
	{ "slower", required_argument, NULL, OPTION_SLOWER },
	{ "output", required_argument, NULL, 'o' },
	{ "append", no_argument, NULL, 'A' },
	{ "output-append-mode", no_argument, NULL, 'A' },
	{ "summary-only", no_argument, NULL, 'c' },
	{ "summary", no_argument, NULL, 'C' },
	{ "time-of-day", no_argument, NULL, 't' },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "raw", no_argument, NULL, OPTION_RAW },
	SESSION_OPTIONS,
	{ }
};

static _Noreturn void refuse(int result, char **argv)
{
	static const char *const lacked[] = {
		"env", "user", "argv0", "detach-on", "daemonize", "output-separately",
		"interruptible", "syscall-limit", "kill-on-exit", "signal", "trace-fds", "columns",
		"abbrev", "verbose", "read", "write", "quiet", "decode-fds", "decode-pids", "kvm",
		"instruction-pointer", "stack-trace", "stack-traces", "syscall-number",
		"relative-timestamps", "string-limit", "absolute-timestamps", "timestamps",
		"syscall-times", "no-abbrev", "strings-in-hex", "const-print-style", "secontext",
		"summary-syscall-overhead", "summary-sort-by", "summary-columns",
		"summary-wall-clock", "inject", "fault", "debug", "seccomp-bpf", "tips", NULL
	};
	const char *word = argv[optind - 1] + strspn(argv[optind - 1], "-");
	g_autofree char *name = g_strndup(word, strcspn(word, "="));

	if (result == '?' && optopt > 0 && optopt < OPTION_FOR_LTTCTL &&
	    strchr(LACKED_LETTERS, optopt))
		die_usage("strace's option -%c is not supported", optopt);
	if (result == '?' && !optopt && g_strv_contains(lacked, name))
		die_usage("strace's option --%s is not supported", name);
	die_of_option(result, argv);
}

static void add_ids(GArray *ids, char *text)
{
	struct options parsed = { .pids = ids };

	options_store(&parsed, OPT_PID, text);
}

/* This is the traced machine, so the name can be looked up. */
static void add_path(struct options *options, char *path)
{
	g_autofree char *expanded = value_expand_path(path);
	g_autofree char *real = expanded ? realpath(expanded, NULL) : NULL;

	options_store(options, OPT_PATH, path);
	if (real)
		g_ptr_array_add(options->paths,
				g_strconcat(real, g_str_has_suffix(path, "/") ? "/" : "", NULL));
}

static unsigned int bit_of(int option)
{
	switch (option) {
	case 'e':
		return OPT_CALLS;
	case 'Z':
		return OPT_FAILED;
	case 'z':
		return OPT_SUCCEEDED;
	case 'o':
		return OPT_OUTPUT;
	case 't':
		return OPT_STAMPS;
	case OPTION_COMM:
		return OPT_COMM;
	case OPTION_ERROR:
		return OPT_ERROR;
	case OPTION_SLOWER:
		return OPT_SLOWER;
	case OPTION_JSON:
		return OPT_JSON;
	case OPTION_RAW:
		return OPT_RAW;
	default:
		/* What -T, -y and -q ask of strace is always so here. */
		return 0;
	}
}

static void take_option(struct habits *habits, int option)
{
	g_autofree char *status = NULL;

	switch (option) {
	case 'h':
		fputs(help, stdout);
		file_close(stdout, "the output");
		exit(EXIT_SUCCESS);
	case 'p':
		add_ids(habits->attached, optarg);
		session_ask(habits->request, "pid", optarg);
		break;
	case 'f':
		if (habits->follow)
			die_usage("strace's option -ff is not supported; each line names its thread");
		habits->follow = true;
		session_ask(habits->request, "follow", NULL);
		break;
	case 'P':
		add_path(&habits->options, optarg);
		break;
	case 'A':
		habits->append = true;
		break;
	case 'c':
	case 'C':
		habits->summary = true;
		habits->lines = option == 'C';
		break;
	case OPTION_ALL:
		habits->all = true;
		break;
	case OPTION_HIDE:
		add_ids(habits->hidden, optarg);
		break;
	case OPTION_STATUS:
		status = g_strconcat("status=", optarg, NULL);
		options_store(&habits->options, OPT_CALLS, status);
		break;
	default:
		options_store(&habits->options, bit_of(option), optarg);
	}
}

void habits_parse(struct habits *habits, int argc, char **argv)
{
	bool has_events = false;
	int option, index;

	*habits = (struct habits){
		.request = g_ptr_array_new(),
		.attached = g_array_new(false, false, sizeof(int)),
		.hidden = g_array_new(false, false, sizeof(int)),
		.lines = true,
	};
	options_init(&habits->options);
	while ((option = getopt_long(argc, argv, LETTERS, longs, &index)) != -1) {
		if (option == '?' || option == ':')
			refuse(option, argv);
		if (option != OPTION_FOR_LTTCTL) {
			take_option(habits, option);
			continue;
		}
		session_ask(habits->request, longs[index].name, optarg);
		has_events |= !strcmp(longs[index].name, "events");
	}
	if (!has_events)
		session_ask(habits->request, "events", USUAL_EVENTS);
	habits->command = optind < argc ? argv + optind : NULL;
	if (habits->all && habits->attached->len)
		die_usage("--all is for the whole system, and so cannot go with -p");
	if (habits->options.output && strchr("|!", *habits->options.output))
		die_usage("strace's -o '|COMMAND' is not supported; use -o - and a pipe");
}
