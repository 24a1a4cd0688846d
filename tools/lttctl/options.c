// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "compress.h"
#include "error.h"
#include "lib/values.h"
#include "options.h"
#include "parse.h"
#include "registry.h"
#include "text.h"

#define DEFAULT_SUBBUF_SIZE	(512 * KIB)
#define DEFAULT_SUBBUFS		8
#define DEFAULT_FLUSH_INTERVAL	(500 * NSEC_PER_MSEC)
#define DEFAULT_MAX_SNAPSHOTS	10
/* Not 1000, which would keep step with timers. */
#define DEFAULT_PROFILE_HZ	"999"
#define DEFAULT_LOOP_WAITS	"epoll_*wait*"

/* Default buffers shrink until this many sessions fit in the kernel's limit. */
#define DEFAULT_SESSIONS	8

/* With --max-disk alone, the share of it that one deletion frees. */
#define DEFAULT_CHUNKS		8

#define SUBBUF_ALIGN		4096
#define INTERVAL_MIN		NSEC_PER_MSEC
#define ROTATE_SIZE_MIN		(64 * KIB)
#define MAX_DISK_MIN		MIB

#define OUTPUT_HELP								\
	"  -o, --output DIR         default: ./ltt-NAME-DATE-TIME\n"		\
	"  --flush-interval TIME    write out partly filled buffers (500ms; 0: never)\n" \
	"  --rotate-size SIZE       begin a new chunk after this much\n"	\
	"  --rotate-time TIME       begin a new chunk after this long\n"	\
	"  --max-disk SIZE          delete the oldest chunks to stay below this\n"	\
	"  --compress               write the streams with zstd; lttreport reads them\n"

#define CONTENT_HELP \
	"Events:\n" \
	"  -e, --events GLOB,...    exactly these; also 'default', 'all', and -GLOB to leave out\n" \
	"  --raw-args               add the six registers of every syscall\n" \
	"  --no-argv                leave out the arguments of programs\n" \
	"  --context FIELD,...      add tid, pid, comm, uid or cgroup to every event\n" \
	"\nStacks:\n" \
	"  --profile[=HZ]           sample what each CPU runs, HZ times a second (999)\n" \
	"  --profile-nmi            the same by the cycle counter, even with interrupts off\n" \
	"  --stacks[=WHEN,...]      'blocked' (the default), these syscalls, or a TIME for slow ones\n" \
	"  --stack-depth SIZE       how much of a user stack to search for callers (1k)\n" \
	"\nFilters:\n" \
	"  -p, --pid PID,...        only these processes\n" \
	"  -f, --follow             and their descendants; with record, CMD and its own\n" \
	"  --uid USER,...           only tasks with these real uids\n" \
	"  --cgroup PATH            only tasks in or below this cgroup\n" \
	"  --syscalls NAME,...      only these syscalls\n" \
	"\nBuffers, per CPU:\n" \
	"  --subbuf-size SIZE       16k to 8M (512k)\n" \
	"  --subbufs N              at least 2 (8)\n"

const char session_options_help[] =
	"Output:\n"
	OUTPUT_HELP
	"\n"
	CONTENT_HELP
	"\nFlight recorder:\n"
	"  --flight                 keep the newest events in memory until stop\n"
	"  --trigger-slow TIME[:SYSCALL,...]\n"
	"                           take a snapshot after a syscall this slow\n"
	"  --trigger-loop TIME[:SYSCALL,...]\n"
	"                           take one after an event loop has not waited for this long\n"
	"  --trigger-killed SIGNAL,...|any\n"
	"                           take one when a signal kills a process\n"
	"  --max-snapshots N        limit on triggered snapshots (10)\n";

const char prepare_options_help[] = CONTENT_HELP;

const char collect_options_help[] =
	"  --keep-running           go on recording, as the session 'boot'\n"
	OUTPUT_HELP;

enum {
	OPT_OUTPUT = 'o',
	OPT_EVENTS = 'e',
	OPT_PID = 'p',
	OPT_FOLLOW = 'f',
	OPT_FLUSH_INTERVAL = 256,
	OPT_ROTATE_SIZE,
	OPT_ROTATE_TIME,
	OPT_MAX_DISK,
	OPT_COMPRESS,
	OPT_KEEP_RUNNING,
	OPT_RAW_ARGS,
	OPT_NO_ARGV,
	OPT_CONTEXT,
	OPT_PROFILE,
	OPT_PROFILE_NMI,
	OPT_STACKS,
	OPT_STACK_DEPTH,
	OPT_UID,
	OPT_CGROUP,
	OPT_SYSCALLS,
	OPT_SUBBUF_SIZE,
	OPT_SUBBUFS,
	OPT_FLIGHT,
	OPT_TRIGGER_SLOW,
	OPT_TRIGGER_LOOP,
	OPT_TRIGGER_KILLED,
	OPT_MAX_SNAPSHOTS,
};

#define OUTPUT_OPTIONS								\
	{ "output", required_argument, NULL, OPT_OUTPUT },			\
	{ "flush-interval", required_argument, NULL, OPT_FLUSH_INTERVAL },	\
	{ "rotate-size", required_argument, NULL, OPT_ROTATE_SIZE },		\
	{ "rotate-time", required_argument, NULL, OPT_ROTATE_TIME },		\
	{ "max-disk", required_argument, NULL, OPT_MAX_DISK },			\
	{ "compress", no_argument, NULL, OPT_COMPRESS }

#define CONTENT_OPTIONS								\
	{ "events", required_argument, NULL, OPT_EVENTS },			\
	{ "raw-args", no_argument, NULL, OPT_RAW_ARGS },			\
	{ "no-argv", no_argument, NULL, OPT_NO_ARGV },				\
	{ "context", required_argument, NULL, OPT_CONTEXT },			\
	{ "profile", optional_argument, NULL, OPT_PROFILE },			\
	{ "profile-nmi", no_argument, NULL, OPT_PROFILE_NMI },			\
	{ "stacks", optional_argument, NULL, OPT_STACKS },			\
	{ "stack-depth", required_argument, NULL, OPT_STACK_DEPTH },		\
	{ "pid", required_argument, NULL, OPT_PID },				\
	{ "follow", no_argument, NULL, OPT_FOLLOW },				\
	{ "uid", required_argument, NULL, OPT_UID },				\
	{ "cgroup", required_argument, NULL, OPT_CGROUP },			\
	{ "syscalls", required_argument, NULL, OPT_SYSCALLS },			\
	{ "subbuf-size", required_argument, NULL, OPT_SUBBUF_SIZE },		\
	{ "subbufs", required_argument, NULL, OPT_SUBBUFS }

static const struct option session_options[] = {
	OUTPUT_OPTIONS,
	CONTENT_OPTIONS,
	{ "flight", no_argument, NULL, OPT_FLIGHT },
	{ "trigger-slow", required_argument, NULL, OPT_TRIGGER_SLOW },
	{ "trigger-loop", required_argument, NULL, OPT_TRIGGER_LOOP },
	{ "trigger-killed", required_argument, NULL, OPT_TRIGGER_KILLED },
	{ "max-snapshots", required_argument, NULL, OPT_MAX_SNAPSHOTS },
	{ }
};

static const struct option collect_options[] = {
	OUTPUT_OPTIONS,
	{ "keep-running", no_argument, NULL, OPT_KEEP_RUNNING },
	{ }
};

static const struct option prepare_options[] = {
	CONTENT_OPTIONS,
	{ }
};

/* Names that only the kernel can check, once the rest is known to be right. */
struct name_list {
	u32 rule;	/* the type of rule that each syscall makes, or 0 for events */
	char *names;
};

struct parser {
	struct options *options;
	struct name_list *lists;
	size_t nr_lists;
	bool has_events;
};

static void set_name(struct options *options, const char *name)
{
	if (registry_check_name(name))
		usage_error("%s", last_error());
	copy_string(options->config.name, name, sizeof(options->config.name));
}

void options_add_rule(struct options *options, u32 type, u64 value)
{
	options->rules = resize_array(options->rules, options->nr_rules + 1, sizeof(struct rule));
	options->rules[options->nr_rules++] = (struct rule){ .type = type, .value = value };
}

bool options_have_rule(const struct options *options, u32 type)
{
	for (size_t i = 0; i < options->nr_rules; i++)
		if (options->rules[i].type == type)
			return true;
	return false;
}

/* Lists are cut up as they are parsed, and ps should still show them whole. */
static char *duplicate(const char *text)
{
	size_t size = strlen(text) + 1;

	return memcpy(resize_array(NULL, size, 1), text, size);
}

static void defer_names(struct parser *parser, u32 rule, const char *names)
{
	parser->lists = resize_array(parser->lists, parser->nr_lists + 1, sizeof(*parser->lists));
	parser->lists[parser->nr_lists++] = (struct name_list){ rule, duplicate(names) };
}

static int parse_pid(const char *text, u64 *pid)
{
	return parse_number(text, 1, INT32_MAX, pid);
}

static int parse_signal_or_any(const char *text, u64 *number)
{
	*number = 0;
	return strcmp(text, "any") ? parse_signal(text, number) : 0;
}

static int add_rules(struct options *options, u32 type, char *list,
		     int (*parse)(const char *text, u64 *value))
{
	u64 value;

	for (const char *word = value_next_word(&list); word; word = value_next_word(&list)) {
		if (parse(word, &value))
			return -1;
		options_add_rule(options, type, value);
	}
	return 0;
}

static int add_context(struct options *options, char *list)
{
	static const struct {
		const char *name;
		u32 flag;
	} fields[] = {
		{ "tid", LTT_CONTEXT_TID },
		{ "pid", LTT_CONTEXT_PID },
		{ "comm", LTT_CONTEXT_COMM },
		{ "uid", LTT_CONTEXT_UID },
		{ "cgroup", LTT_CONTEXT_CGROUP },
	};

	for (const char *word = value_next_word(&list); word; word = value_next_word(&list)) {
		size_t i = 0;

		while (strcmp(fields[i].name, word))
			if (++i == ARRAY_SIZE(fields))
				return fail("'%s' is none of tid, pid, comm, uid and cgroup", word);
		options->config.context |= fields[i].flag;
	}
	return 0;
}

static int add_threshold(struct options *options, u32 type, const char *time)
{
	u64 ns;

	if (options_have_rule(options, type))
		return fail("a session has one threshold, so this can be given only once");
	if (parse_duration(time, &ns))
		return -1;
	if (!ns || ns > LTT_SLOW_NS_MAX)
		return fail("the threshold must be from 1ns to 1h");
	options_add_rule(options, type, ns);
	return 0;
}

/* @text is TIME[:SYSCALL,...]. The rule for the syscalls follows that for the time. */
static int add_timed_trigger(struct parser *parser, u32 type, char *text, const char *otherwise)
{
	parser->options->config.flags |= LTT_SESSION_FLIGHT;
	if (add_threshold(parser->options, type, strsep(&text, ":")))
		return -1;
	if (text || otherwise)
		defer_names(parser, type + 1, text ?: otherwise);
	return 0;
}

static int add_profile(struct options *options, const char *text)
{
	const size_t length = strlen(text);
	char digits[24];
	u64 hz;

	snprintf(digits, sizeof(digits), "%.*s",
		 (int)(length > 2 && !strcasecmp(text + length - 2, "hz") ? length - 2 : length),
		 text);
	if (parse_number(digits, 1, LTT_PROFILE_HZ_MAX, &hz))
		return -1;
	options_add_rule(options, LTT_RULE_PROFILE, hz);
	return 0;
}

/* No syscall's name begins with a digit. */
static int add_stacks(struct parser *parser, char *list)
{
	for (const char *word = value_next_word(&list); word; word = value_next_word(&list)) {
		if (!strcasecmp(word, "blocked"))
			options_add_rule(parser->options, LTT_RULE_STACK_SWITCH, 0);
		else if (!strchr("0123456789.", *word))
			defer_names(parser, LTT_RULE_STACK_SYSCALL, word);
		else if (add_threshold(parser->options, LTT_RULE_STACK_SLOW, word))
			return -1;
	}
	return 0;
}

static int add_stack_depth(struct options *options, const char *text)
{
	u64 size;

	if (parse_size(text, &size))
		return -1;
	if (!size || size > LTT_STACK_DEPTH_MAX)
		return fail("it must be from 8 bytes to %s", size_text(LTT_STACK_DEPTH_MAX).text);
	options_add_rule(options, LTT_RULE_STACK_DEPTH, DIV_ROUND_UP(size, 8) * 8);
	return 0;
}

static int set_subbuf_size(struct options *options, const char *text)
{
	u64 size;

	if (parse_size(text, &size))
		return -1;
	if (size < LTT_SUBBUF_SIZE_MIN)
		return fail("%s is below the minimum of %s, which the largest event needs",
			    text, size_text(LTT_SUBBUF_SIZE_MIN).text);
	if (size > LTT_SUBBUF_SIZE_MAX)
		return fail("%s is above the maximum of %s; for more memory, raise --subbufs",
			    text, size_text(LTT_SUBBUF_SIZE_MAX).text);
	options->config.subbuf_size = DIV_ROUND_UP(size, SUBBUF_ALIGN) * SUBBUF_ALIGN;
	return 0;
}

static int set_count(u32 *count, const char *text, u32 min, u32 max)
{
	u64 number;

	if (parse_number(text, min, max, &number))
		return -1;
	*count = number;
	return 0;
}

static int set_interval(u64 *ns, const char *text)
{
	if (parse_duration(text, ns))
		return -1;
	return *ns && *ns < INTERVAL_MIN ? fail("%s is below the minimum of 1ms", text) : 0;
}

static int set_limit(u64 *bytes, const char *text, u64 min)
{
	if (parse_size(text, bytes))
		return -1;
	return *bytes < min ? fail("%s is below the minimum of %s", text, size_text(min).text) : 0;
}

/* @value is a copy of optarg, to cut up. */
static int apply(struct parser *parser, int option, char *value)
{
	struct options *options = parser->options;
	struct ltt_config *config = &options->config;

	switch (option) {
	case OPT_OUTPUT:
		options->output = optarg;
		return 0;
	case OPT_FLUSH_INTERVAL:
		return set_interval(&options->flush_interval, value);
	case OPT_ROTATE_SIZE:
		return set_limit(&options->rotate_size, value, ROTATE_SIZE_MIN);
	case OPT_ROTATE_TIME:
		return set_interval(&options->rotate_time, value);
	case OPT_MAX_DISK:
		return set_limit(&options->max_disk, value, MAX_DISK_MIN);
	case OPT_COMPRESS:
		die_on_error(compress_check());
		options->compress = true;
		return 0;
	case OPT_KEEP_RUNNING:
		options->keep_running = true;
		return 0;
	case OPT_EVENTS:
		if (!strncasecmp(value, "stack_", 6) || strcasestr(value, ",stack_"))
			return fail("stacks are chosen with --profile and --stacks");
		parser->has_events = true;
		defer_names(parser, 0, value);
		return 0;
	case OPT_RAW_ARGS:
		defer_names(parser, 0, "syscall_args");
		return 0;
	case OPT_NO_ARGV:
		config->flags |= LTT_SESSION_NO_ARGV;
		return 0;
	case OPT_CONTEXT:
		return add_context(options, value);
	case OPT_PROFILE_NMI:
		options_add_rule(options, LTT_RULE_PROFILE_NMI, 0);
		return options_have_rule(options, LTT_RULE_PROFILE) ? 0 :
		       add_profile(options, DEFAULT_PROFILE_HZ);
	case OPT_PROFILE:
		return add_profile(options, *value ? value : DEFAULT_PROFILE_HZ);
	case OPT_STACKS:
		return add_stacks(parser, *value ? value : (char []){ "blocked" });
	case OPT_STACK_DEPTH:
		return add_stack_depth(options, value);
	case OPT_PID:
		return add_rules(options, LTT_RULE_PID, value, parse_pid);
	case OPT_FOLLOW:
		config->flags |= LTT_SESSION_FOLLOW;
		return 0;
	case OPT_UID:
		return add_rules(options, LTT_RULE_UID, value, parse_user);
	case OPT_CGROUP:
		options_add_rule(options, LTT_RULE_CGROUP, 0);
		options->rules[options->nr_rules - 1].cgroup = optarg;
		return 0;
	case OPT_SYSCALLS:
		defer_names(parser, LTT_RULE_SYSCALL, value);
		return 0;
	case OPT_SUBBUF_SIZE:
		return set_subbuf_size(options, value);
	case OPT_SUBBUFS:
		return set_count(&config->nr_subbufs, value, LTT_SUBBUFS_MIN, LTT_SUBBUFS_MAX);
	case OPT_FLIGHT:
		config->flags |= LTT_SESSION_FLIGHT;
		return 0;
	case OPT_TRIGGER_SLOW:
		return add_timed_trigger(parser, LTT_RULE_SLOW, value, NULL);
	case OPT_TRIGGER_LOOP:
		return add_timed_trigger(parser, LTT_RULE_LOOP, value, DEFAULT_LOOP_WAITS);
	case OPT_TRIGGER_KILLED:
		config->flags |= LTT_SESSION_FLIGHT;
		return add_rules(options, LTT_RULE_KILLED, value, parse_signal_or_any);
	case OPT_MAX_SNAPSHOTS:
		return set_count(&options->max_snapshots, value, 1, UINT32_MAX);
	default:
		abort();
	}
}

static bool is_filter(int option)
{
	return option == OPT_PID || option == OPT_FOLLOW || option == OPT_UID ||
	       option == OPT_CGROUP || option == OPT_SYSCALLS;
}

static void take_option(struct parser *parser, const struct option *known, int option)
{
	char *filter = parser->options->filter;
	size_t used = strlen(filter);
	char *value;

	while (known->val != option)
		known++;
	value = duplicate(known->has_arg && optarg ? optarg : "");

	/* Else --pid "$(pidof absent)" would trace everything. */
	if (known->has_arg && optarg && !value[strspn(value, ", \t\n")])
		usage_error("--%s needs a value", known->name);
	if (is_filter(option))
		snprintf(filter + used, FILTER_TEXT_SIZE - used, "%s--%s%s%s", used ? " " : "",
			 known->name, *value ? " " : "", value);
	if (apply(parser, option, value))
		usage_error("--%s: %s", known->name, last_error());
	free(value);
}

static void check_rotation(struct options *options)
{
	if (options->max_disk && !options->rotate_size)
		options->rotate_size = options->max_disk / DEFAULT_CHUNKS;
	if (options->max_disk && options->max_disk / 2 < options->rotate_size)
		usage_error("--max-disk must be at least twice --rotate-size");
	if ((options->config.flags & LTT_SESSION_FLIGHT) &&
	    (options->rotate_size || options->rotate_time))
		usage_error("a flight recorder writes nothing as it runs, so it cannot rotate");
}

static void add_syscalls(struct options *options, struct catalog *catalog, u32 type, char *list)
{
	const char *name = value_next_word(&list);

	if (!name)
		usage_error("the list of syscalls is empty");
	for (; name; name = value_next_word(&list))
		for (int i = catalog_find_syscall(catalog, name, 0); i >= 0;
		     i = catalog_find_syscall(catalog, name, i + 1))
			options_add_rule(options, type, i);
}

static void choose_buffers(struct options *options, const struct ltt_info *info)
{
	struct ltt_config *config = &options->config;
	u64 size = DEFAULT_SUBBUF_SIZE;

	/* A packet is written whole, so it must be small beside the cap. */
	u64 largest = options->max_disk ? options->max_disk / 4 : LTT_SUBBUF_SIZE_MAX;

	while (size > LTT_SUBBUF_SIZE_MIN &&
	       (size > largest ||
		size * DEFAULT_SUBBUFS * info->nr_cpus * DEFAULT_SESSIONS > info->memory_limit))
		size /= 2;

	config->nr_subbufs = config->nr_subbufs ?: DEFAULT_SUBBUFS;
	config->subbuf_size = config->subbuf_size ?: size;
	if (config->subbuf_size > largest)
		usage_error("--max-disk must be at least four times --subbuf-size");
}

/* Stacks are of no use without the events that name their threads and addresses. */
static void select_stack_events(struct options *options, const struct catalog *catalog)
{
	char dump[] =
		"statedump_start,statedump_thread,statedump_code,statedump_symbol,statedump_end";
	char live[] = "stack_*,code_*,sched_process_*,task_rename";

	if (!options_have_rule(options, LTT_RULE_PROFILE) &&
	    !options_have_rule(options, LTT_RULE_STACK_SWITCH) &&
	    !options_have_rule(options, LTT_RULE_STACK_SYSCALL) &&
	    !options_have_rule(options, LTT_RULE_STACK_SLOW)) {
		if (options_have_rule(options, LTT_RULE_STACK_DEPTH))
			usage_error("--stack-depth needs --profile or --stacks");
		return;
	}
	if (catalog->device.info.version < 3)
		die("the ltt in this kernel is too old to record stacks; install this version's");
	catalog_select_events(catalog, live, true, &options->events);
	catalog_select_events(catalog, dump, true, &options->events);
}

static void consult_kernel(struct parser *parser)
{
	struct options *options = parser->options;
	struct catalog catalog;

	catalog_open(&catalog);
	if (!parser->has_events)
		defer_names(parser, 0, "default");
	for (size_t i = 0; i < parser->nr_lists; i++) {
		struct name_list *list = &parser->lists[i];

		if (list->rule)
			add_syscalls(options, &catalog, list->rule, list->names);
		else
			catalog_select_events(&catalog, list->names, true, &options->events);
		free(list->names);
	}
	free(parser->lists);
	select_stack_events(options, &catalog);
	catalog_drop_unavailable(&catalog, &options->events);
	choose_buffers(options, &catalog.device.info);
	catalog_close(&catalog);
}

static void take_operands(struct options *options, enum options_for command, int argc, char **argv)
{
	switch (command) {
	case FOR_START:
		set_name(options, optional_operand(argc, argv) ?: DEFAULT_SESSION);
		if ((options->config.flags & LTT_SESSION_FOLLOW) &&
		    !options_have_rule(options, LTT_RULE_PID))
			usage_error("--follow needs --pid, or 'lttctl record --follow -- CMD'");
		break;
	case FOR_RECORD:
		if (optind == argc)
			usage_error("there is no command to run: lttctl record -- CMD");
		break;
	case FOR_PREPARE:
		if (optind == argc)
			usage_error("there is no program to run: lttctl prepare -- PROGRAM");
		break;
	case FOR_COLLECT:
		no_operands(argc, argv);
		set_name(options, "boot");
		options->adopt = true;
		break;
	}
}

void options_parse(struct options *options, enum options_for command, int argc, char **argv)
{
	static const char *const letters[] = {
		[FOR_START] = ":o:e:p:f",
		[FOR_RECORD] = "+:o:e:p:f",
		[FOR_COLLECT] = ":o:",
		[FOR_PREPARE] = "+:e:p:f",
	};
	const struct option *known = command == FOR_COLLECT ? collect_options :
				     command == FOR_PREPARE ? prepare_options : session_options;
	struct parser parser = { .options = options };
	int option;

	*options = (struct options){
		.flush_interval = DEFAULT_FLUSH_INTERVAL,
		.max_snapshots = DEFAULT_MAX_SNAPSHOTS,
	};
	while ((option = next_option(argc, argv, letters[command], known)) != -1) {
		/* Else the value would be taken for the session's name, or for the command. */
		if ((option == OPT_PROFILE || option == OPT_STACKS) && !optarg && optind < argc &&
		    (isdigit((unsigned char)*argv[optind]) || !strncmp(argv[optind], "blocked", 7)))
			usage_error("write %s=%s, with the equals sign", argv[optind - 1],
				    argv[optind]);
		take_option(&parser, known, option);
	}
	take_operands(options, command, argc, argv);
	check_rotation(options);
	consult_kernel(&parser);
}
