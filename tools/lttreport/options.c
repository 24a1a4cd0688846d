// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <getopt.h>
#include <time.h>

#include "call_set.h"
#include "lib/values.h"
#include "options.h"

#define SECONDS_PER_DAY	86400

static const struct {
	const char *name, *argument, *help;
	unsigned int bit;
	char letter;
} known[] = {
	{ "json", NULL, "print one JSON object, for scripts", OPT_JSON, 0 },
	{ "csv", NULL, "print comma-separated values, for a spreadsheet", OPT_CSV, 0 },
	{ "host", "NAME", "only this host's trace; may be repeated", OPT_HOST, 0 },
	{ "pid", "PID,...", "only these processes or threads", OPT_PID, 'p' },
	{ "comm", "NAME", "only processes or threads of this name; may be repeated", OPT_COMM, 0 },
	{ "begin", "TIME", "from 1.5 or 20ms into the trace, -2s, 14:03:59.2 or @NS", OPT_BEGIN,
	  0 },
	{ "end", "TIME", "up to that time", OPT_END, 0 },
	{ "raw-times", NULL, "count the way into and out of syscalls as user time", OPT_RAW_TIMES,
	  0 },
	{ "top", "N", "at most N rows in a table; 0 for all", OPT_TOP, 0 },
	{ "output", "PATH", "where to write", OPT_OUTPUT, 'o' },
	{ "format", "FORMAT",
	  "ctf, flamegraph, lttng, perfetto, perfetto-proto, pprof, sqlite or svg", OPT_FORMAT, 0 },
	{ "trace", "CALL,...", "only these calls, such as openat or %network", OPT_CALLS, 'e' },
	{ "path", "PATH", "only calls on this file, or below this DIRECTORY/", OPT_PATH, 'P' },
	{ "failed", NULL, "only calls that failed", OPT_FAILED, 'Z' },
	{ "successful", NULL, "only calls that succeeded", OPT_SUCCEEDED, 'z' },
	{ "error", "NAME,...", "only calls that failed with one of these, such as ENOENT",
	  OPT_ERROR, 0 },
	{ "slower", "TIME", "only calls that took at least this long, such as 10ms", OPT_SLOWER,
	  0 },
	{ "time-of-day", NULL, "stamp lines with it; twice for microseconds", OPT_STAMPS, 't' },
	{ "raw", NULL, "values as they were recorded", OPT_RAW, 0 },
	{ "ip", NULL, "the function that made each call", OPT_IP, 'i' },
	{ "stacks", NULL, "the stack of each call that has one", OPT_STACKS, 'k' },
	{ "off-cpu", NULL, "where threads waited, and not where they ran", OPT_OFF_CPU, 0 },
	{ "folded", NULL, "a line for each stack, for other tools", OPT_FOLDED, 0 },
	{ "lines", NULL, "source files and lines, beside functions", OPT_SOURCE, 0 },
	{ "sysroot", "DIR", "a copy of the traced machine's files", OPT_SYSROOT, 0 },
	{ "debug-dir", "DIR", "one more place for separate debug files", OPT_DEBUG_DIR, 0 },
	{ "histogram", NULL, "a histogram for each syscall", OPT_HISTOGRAM, 0 },
	{ "used", NULL, "just the names of the calls used, for each ABI", OPT_USED, 0 },
	{ "help", NULL, "this text", OPT_HELP, 'h' },
};

void options_help(unsigned int allowed)
{
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		if (!(known[i].bit & allowed))
			continue;
		printf("  --%s %-*s%s", known[i].name, 16 - (int)strlen(known[i].name),
		       known[i].argument ?: "", known[i].help);
		printf(known[i].letter ? "; also -%c\n" : "\n", known[i].letter);
	}
}

int options_number(const char *option, const char *text)
{
	uint64_t value;

	if (value_parse_number(text, 0, G_MAXINT, &value))
		die_usage("--%s needs a whole number, not '%s'", option, text);
	return value;
}

/* Also takes what $(pidof NAME) and $(pgrep NAME) give. */
static void parse_pids(GArray *pids, const char *text)
{
	g_autofree char *copy = g_strdup(text);
	unsigned int before = pids->len;
	char *list = copy, *word;

	while ((word = value_next_word(&list))) {
		int pid = options_number("pid", word);

		g_array_append_val(pids, pid);
	}
	if (pids->len == before)
		die_usage("--pid needs a process id");
}

static const char *parse_output(const char *text)
{
	g_autofree char *path = value_expand_path(text);

	if (!path)
		die("out of memory");
	if (!*path)
		die_usage("--output needs a value");
	return g_intern_string(path);
}

static const char *parse_directory(const char *option, const char *text)
{
	g_autofree char *path = value_expand_path(text);
	g_autofree char *full = path ? g_canonicalize_filename(path, NULL) : NULL;

	if (!path)
		die("out of memory");
	if (!*path || !g_file_test(full, G_FILE_TEST_IS_DIR))
		die_usage("--%s needs a directory, and '%s' is none", option, text);
	return g_intern_string(full);
}

/* The kernel's name for a file has no links, and a program's may be relative. */
static void parse_path(GPtrArray *paths, const char *text)
{
	g_autofree char *path = value_expand_path(text);
	g_autofree char *full = path ? g_canonicalize_filename(path, NULL) : NULL;

	if (!path)
		die("out of memory");
	if (!*path)
		die_usage("--path needs a value");
	g_ptr_array_add(paths, g_strconcat(full, g_str_has_suffix(path, "/") && full[1] ? "/" : "",
					   NULL));
	g_ptr_array_add(paths, g_strdup(path));
}

static void parse_errors(GPtrArray *errors, const char *text)
{
	g_autofree char *copy = g_ascii_strup(text, -1);
	unsigned int before = errors->len;
	char *list = copy, *word;

	while ((word = value_next_word(&list)))
		g_ptr_array_add(errors, g_strdup(word));
	if (errors->len == before)
		die_usage("--error needs a name such as ENOENT");
}

u64 options_duration(const char *option, const char *text)
{
	uint64_t ns;

	if (value_parse_duration(text, NSEC_PER_SEC, &ns))
		die_usage("--%s needs a time such as 10ms or 1.5s, not '%s'", option, text);
	return ns;
}

/* What strace takes after -e. */
static void parse_expression(struct options *options, const char *text)
{
	const size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz-");
	g_autofree char *qualifier = text[length] == '=' ? g_strndup(text, length) : NULL;
	const char *value = qualifier ? text + length + 1 : text;

	if (!qualifier || !strcmp(qualifier, "trace") || !strcmp(qualifier, "t")) {
		options->given |= OPT_CALLS;
		g_ptr_array_add(options->calls, call_set_parse(value));
	} else if (!strcmp(text, "status=failed") || !strcmp(text, "status=successful")) {
		options->given |= *value == 'f' ? OPT_FAILED : OPT_SUCCEEDED;
	} else {
		die_usage("strace's '-e %s' is not supported; there are trace=, status=failed and status=successful",
			  text);
	}
}

void options_store(struct options *options, unsigned int bit, char *value)
{
	options->given |= bit & ~OPT_CALLS;
	if (bit == OPT_PID)
		parse_pids(options->pids, value);
	else if (bit == OPT_COMM)
		g_ptr_array_add(options->comms, value);
	else if (bit == OPT_HOST)
		g_ptr_array_add(options->hosts, value);
	else if (bit == OPT_BEGIN)
		options->begin = value;
	else if (bit == OPT_END)
		options->end = value;
	else if (bit == OPT_TOP)
		options->top = options_number("top", value);
	else if (bit == OPT_OUTPUT)
		options->output = parse_output(value);
	else if (bit == OPT_FORMAT)
		options->format = value;
	else if (bit == OPT_SYSROOT)
		options->sysroot = parse_directory("sysroot", value);
	else if (bit == OPT_DEBUG_DIR)
		options->debug_dir = parse_directory("debug-dir", value);
	else if (bit == OPT_CALLS)
		parse_expression(options, value);
	else if (bit == OPT_PATH)
		parse_path(options->paths, value);
	else if (bit == OPT_ERROR)
		parse_errors(options->errors, value);
	else if (bit == OPT_SLOWER)
		options->slower = options_duration("slower", value);
	else if (bit == OPT_STAMPS)
		options->stamps++;
}

void options_init(struct options *options)
{
	*options = (struct options){
		.pids = g_array_new(false, false, sizeof(int)),
		.comms = g_ptr_array_new(),
		.hosts = g_ptr_array_new(),
		.calls = g_ptr_array_new(),
		.paths = g_ptr_array_new(),
		.errors = g_ptr_array_new(),
	};
}

static size_t index_of(char letter)
{
	size_t i = 0;

	while (known[i].letter != letter)
		i++;
	return i;
}

void options_parse(struct options *options, int argc, char **argv, unsigned int allowed)
{
	enum { FIRST_LONG = 256 };
	struct option longs[G_N_ELEMENTS(known) + 1] = { 0 };
	size_t i;
	int c;

	for (i = 0; i < G_N_ELEMENTS(known); i++)
		longs[i] = (struct option){ known[i].name, !!known[i].argument, NULL,
					    FIRST_LONG + i };
	options_init(options);

	while ((c = getopt_long(argc, argv, ":ho:p:e:P:Zztik", longs, NULL)) != -1) {
		if (c == ':')
			die_usage("%s needs a value", argv[optind - 1]);
		if (c == '?' && optopt > 0 && optopt < FIRST_LONG)
			die_usage("unknown option '-%c'", optopt);
		if (c == '?')
			die_usage("unknown option '%s'", argv[optind - 1]);
		i = c >= FIRST_LONG ? (size_t)c - FIRST_LONG : index_of(c);
		if (!(known[i].bit & (allowed | OPT_HELP)))
			die_usage("'%s' does not take --%s", argv[0], known[i].name);
		options_store(options, known[i].bit, optarg);
	}
	if (options->given & OPT_HELP)
		return;

	if (optind == argc)
		die_usage("'%s' needs the directory of a trace", argv[0]);
	if ((allowed & OPT_OUTPUT) && !options->output)
		die_usage("'%s' needs -o, to say where to write", argv[0]);
	options->directories = argv + optind;
}

static bool parse_span(const char *text, u64 bare_unit, s64 *ns)
{
	uint64_t value;

	if (value_parse_duration(text, bare_unit, &value))
		return false;
	*ns = (s64)value;
	return true;
}

/* A local time of day, as babeltrace2 prints; on the day that is nearest. */
static bool parse_clock_in(const char *text, const struct extent *extent, s64 *ns)
{
	s64 middle = extent->epoch + extent->begin + (extent->end - extent->begin) / 2, seconds = 0;
	const s64 day = SECONDS_PER_DAY * NSEC_PER_SEC;
	time_t time = middle / NSEC_PER_SEC;
	struct tm tm;

	localtime_r(&time, &tm);
	text = strptime(text, "%H:%M", &tm);
	if (!text || (*text && (*text != ':' || !parse_span(text + 1, NSEC_PER_SEC, &seconds))) ||
	    seconds >= 61 * (s64)NSEC_PER_SEC)
		return false;
	tm.tm_sec = 0;
	*ns = mktime(&tm) * NSEC_PER_SEC + seconds;
	if (ABS(*ns - middle) > day / 2)
		*ns += *ns < middle ? day : -day;
	*ns -= extent->epoch;
	return true;
}

/*
 * If the clock was stepped, this is the first moment at which it read that or
 * later. So a time that was skipped stands for the moment of the step.
 */
static bool parse_clock(const char *text, const struct extent *extent, s64 *ns)
{
	unsigned int count = extent->eras ? extent->eras->len : 0;
	struct extent part = *extent;

	for (unsigned int i = 0; i <= count; i++) {
		const struct era *next =
			i < count ? &g_array_index(extent->eras, struct era, i) : NULL;

		part.end = next ? CLAMP(next->begin, part.begin, extent->end) : extent->end;
		if (!parse_clock_in(text, &part, ns))
			return false;
		if (part.begin > extent->begin)
			*ns = MAX(*ns, (s64)part.begin);
		if (!next || (part.begin < part.end && *ns < (s64)part.end))
			break;
		part.begin = part.end;
		part.epoch = extent->epoch + next->step;
	}
	return true;
}

static s64 parse_time(const char *option, const char *text, const struct extent *extent)
{
	s64 ns;

	if (strchr(text, ':') && parse_clock(text, extent, &ns))
		return ns;
	if (*text == '@' && parse_span(text + 1, strchr(text, '.') ? NSEC_PER_SEC : 1, &ns))
		return ns;
	if (*text == '-' && parse_span(text + 1, NSEC_PER_SEC, &ns))
		return (s64)extent->end - ns;
	if (parse_span(text + (*text == '+'), NSEC_PER_SEC, &ns))
		return (s64)extent->begin + ns;
	die_usage("--%s needs a time such as 1.5, 20ms, -2s, 14:03:59.2 or @NS, not '%s'",
		  option, text);
}

void options_window(const struct options *options, const struct extent *extent,
		    u64 *from, u64 *to)
{
	s64 first = extent->begin, last = extent->end;
	s64 begin = options->begin ? parse_time("begin", options->begin, extent) : first;
	s64 end = options->end ? parse_time("end", options->end, extent) : last;

	if (begin > last || end < first)
		die("--%s lies outside the trace, which lasts %.6f s",
		    begin > last ? "begin" : "end", (double)(last - first) / NSEC_PER_SEC);
	if (begin > end)
		die_usage("--begin is later than --end");
	*from = MAX(begin, first);
	*to = MIN(end, last);
}

/* A process has the name of its first thread. The kernel keeps just the start of a long name. */
static bool is_named(const struct thread *thread, const char *name)
{
	const struct thread *leader = thread_is_real(thread) ? thread->process->leader : NULL;

	if (leader && leader->tid == thread_pid(thread) &&
	    !strncmp(name, leader->comm, COMM_SIZE - 1))
		return true;
	return !strncmp(name, thread->comm, COMM_SIZE - 1);
}

bool options_select(const struct options *options, const struct thread *thread)
{
	bool pid = !options->pids->len, comm = !options->comms->len;

	for (unsigned int i = 0; i < options->pids->len && !pid; i++) {
		int id = g_array_index(options->pids, int, i);

		pid = id == thread->tid || id == thread->first_tid || id == thread_pid(thread);
		pid &= thread_is_real(thread);
	}
	for (unsigned int i = 0; i < options->comms->len && !comm; i++)
		comm = is_named(thread, options->comms->pdata[i]);
	return pid && comm;
}
