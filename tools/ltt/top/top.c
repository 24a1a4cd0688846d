// SPDX-License-Identifier: GPL-2.0
/* ltt top: where the time goes, interval by interval. */
#include <stdlib.h>
#include <unistd.h>

#include "disk.h"
#include "lib/values.h"
#include "report/report.h"
#include "screen.h"
#include "session.h"
#include "snapshot.h"
#include "top.h"

#define LEAST_DELAY	(100 * NSEC_PER_MSEC)
#define BATCH_ROWS	20

enum { OPTION_JSON = OPTION_FOR_LTTCTL + 1, OPTION_VIEW, OPTION_SORT, OPTION_FILTER, OPTION_TOP,
	OPTION_KEEP };

struct top {
	struct options options;
	GPtrArray *request;
	struct choice choice;
	bool shown[NR_VIEWS];	/* in batch mode */
	enum view first_view;
	const char *order;
	bool batch;
	u64 delay, keep;
	unsigned int frames_left;	/* 0 for no end */

	struct fleet *fleet;
	struct meter *meter;
	struct screen *screen;	/* NULL in batch mode */
	u64 next_cut;		/* 0 until the state dump has named every thread */
};

static const char help[] =
	"Usage: ltt top [OPTION...]\n"
	"\n"
	"Show where the time goes, exactly, with the calls, files and connections of each process.\n"
	"\n"
	"  -d, --delay TIME       the length of an interval (1s)\n"
	"  -n, --iterations N     exit after so many\n"
	"  --view NAME,...        processes, threads, cgroups, cpus, syscalls, files, connections, all\n"
	"  --sort COLUMN          by its heading, such as blocked\n"
	"  --filter TEXT          only rows with this in a name, or with this pid\n"
	"\nFor scripts:\n"
	"  -b, --batch            print each interval; the default without a terminal\n"
	"  --json                 as one JSON object on a line\n"
	"  --top N                at most N rows in a table; 0 for all (20; in JSON, all)\n"
	"\nFor the key that saves a trace:\n"
	"  --keep TIME            how far back the trace goes (10s)\n"
	"  -o, --output DIR       where to put it (the current directory)\n"
	"\nAs in lttctl:\n"
	"  -p, --pid PID,...      only these processes\n"
	"  -f, --follow           and their descendants\n"
	SESSION_HELP;

static const struct option longs[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "delay", required_argument, NULL, 'd' },
	{ "iterations", required_argument, NULL, 'n' },
	{ "view", required_argument, NULL, OPTION_VIEW },
	{ "sort", required_argument, NULL, OPTION_SORT },
	{ "filter", required_argument, NULL, OPTION_FILTER },
	{ "batch", no_argument, NULL, 'b' },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "top", required_argument, NULL, OPTION_TOP },
	{ "keep", required_argument, NULL, OPTION_KEEP },
	{ "output", required_argument, NULL, 'o' },
	{ "pid", required_argument, NULL, 'p' },
	{ "follow", no_argument, NULL, 'f' },
	SESSION_OPTIONS,
	{ }
};

static void show_view(struct top *top, const char *name)
{
	bool found = false;

	for (enum view view = 0; view < NR_VIEWS; view++) {
		if (g_ascii_strcasecmp(name, views[view].name) && g_ascii_strcasecmp(name, "all"))
			continue;
		top->shown[view] = true;
		top->first_view = MIN(top->first_view, view);
		found = true;
	}
	if (!found)
		die_usage("there is no view '%s'; there are %s", name,
			  "processes, threads, cgroups, cpus, syscalls, files and connections");
}

static void show_views(struct top *top, const char *text)
{
	g_autofree char *copy = g_strdup(text);
	char *list = copy, *word;

	while ((word = value_next_word(&list)))
		show_view(top, word);
}

static void take_option(struct top *top, int option, const char *name)
{
	switch (option) {
	case 'h':
		fputs(help, stdout);
		file_close(stdout, "the output");
		exit(EXIT_SUCCESS);
	case 'd':
		top->delay = options_duration("delay", optarg);
		break;
	case 'n':
		top->frames_left = options_number("iterations", optarg);
		break;
	case 'b':
		top->batch = true;
		break;
	case 'o':
		options_store(&top->options, OPT_OUTPUT, optarg);
		break;
	case 'p':
	case 'f':
		session_ask(top->request, option == 'p' ? "pid" : "follow", optarg);
		break;
	case OPTION_JSON:
		options_store(&top->options, OPT_JSON, NULL);
		top->batch = true;
		break;
	case OPTION_VIEW:
		show_views(top, optarg);
		break;
	case OPTION_SORT:
		top->order = optarg;
		break;
	case OPTION_FILTER:
		top->choice.filter = optarg;
		break;
	case OPTION_TOP:
		options_store(&top->options, OPT_TOP, optarg);
		break;
	case OPTION_KEEP:
		top->keep = options_duration("keep", optarg);
		break;
	default:
		session_ask(top->request, name, optarg);
	}
}

static void choose_order(struct top *top)
{
	bool found = false;

	for (enum view view = 0; view < NR_VIEWS; view++) {
		const struct column *column = view_column(view, top->order);

		top->choice.order[view] = column ?: top->choice.order[view];
		found |= column && top->shown[view];
	}
	if (!found)
		die_usage("--sort: the view of %s has no column '%s'", views[top->first_view].name,
			  top->order);
}

static void parse(struct top *top, int argc, char **argv)
{
	int option, index = 0;

	*top = (struct top){
		.request = g_ptr_array_new(),
		.first_view = NR_VIEWS,
		.batch = !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO),
		.delay = NSEC_PER_SEC,
		.keep = 10 * NSEC_PER_SEC,
	};
	options_init(&top->options);
	choice_init(&top->choice);
	while ((option = getopt_long(argc, argv, "+:hd:n:bo:p:f", longs, &index)) != -1) {
		if (option == '?' || option == ':')
			die_of_option(option, argv);
		take_option(top, option, longs[index].name);
	}
	if (optind < argc)
		die_usage("unexpected argument '%s'", argv[optind]);
	if (top->delay < LEAST_DELAY)
		die_usage("--delay must be at least 100ms");
	if (top->options.output && value_is_stdout(top->options.output))
		die_usage(VALUE_STDOUT_IS_NO_DIRECTORY);
	if (top->first_view == NR_VIEWS)
		show_view(top, "processes");
	if (top->order)
		choose_order(top);
}

static void print_frame(const struct top *top, const struct frame *frame)
{
	const bool json = top->options.given & OPT_JSON;
	struct output *out = output_open(stdout, json ? OUTPUT_JSON_LINES : OUTPUT_TEXT, 0,
					 options_top(&top->options, json ? 0 : BATCH_ROWS));
	g_autoptr(GString) headline = g_string_new(NULL);

	headline_format(headline, frame);
	if (!json)
		puts(headline->str);
	put_time(out, "begin_ns", NULL, frame->begin);
	put_time(out, "end_ns", NULL, frame->end);
	put_unsigned(out, "lost", NULL, frame->lost);
	for (enum view view = 0; view < NR_VIEWS; view++)
		if (top->shown[view])
			view_put(out, frame, view, &top->choice);
	output_end_line(out);
	output_close(out);
	if (!json)
		putchar('\n');
	file_close(stdout, "the output");
}

static _Noreturn void quit(const struct top *top)
{
	if (top->screen)
		screen_close();
	exit(EXIT_SUCCESS);
}

static void cut(struct top *top, const struct model *model)
{
	struct frame *frame = meter_cut(top->meter);
	const bool is_whole = top->next_cut;

	/* The cuts come at the reader's pauses, so they keep to the beat only on average. */
	top->next_cut += top->delay;
	if (!is_whole || top->next_cut < model->now + top->delay / 2)
		top->next_cut = model->now + top->delay;
	if (is_whole && top->screen) {
		screen_show(top->screen, frame);
	} else {
		if (is_whole)
			print_frame(top, frame);
		frame_free(frame);
	}
	if (!is_whole || !top->frames_left)
		return;
	if (!--top->frames_left)
		quit(top);
}

static void on_pause(void *data)
{
	struct top *top = data;
	const struct model *model = top->fleet->hosts->model;
	g_autofree char *message = NULL;

	if (model->sequence && (model->dump_ended || !model->trace->has_dump) &&
	    model->now >= top->next_cut)
		cut(top, model);
	if (!top->screen)
		return;
	switch (screen_take_keys(top->screen)) {
	case ACTION_QUIT:
		quit(top);
	case ACTION_SAVE:
		screen_tell(top->screen, "Saving...");
		message = snapshot_save(model->trace, top->options.output ?: ".");
		screen_tell(top->screen, message);
		break;
	case ACTION_NONE:
		break;
	}
}

int top_main(int argc, char **argv)
{
	static struct top top;
	struct tap *tap;

	parse(&top, argc, argv);
	tap = session_get(top.request, argv);
	tap_keep(tap, top.batch ? 0 : top.keep);
	session_stop_on_signal(tap);
	top.fleet = session_start(tap, &top.options);
	host_require(top.fleet->hosts, "top", time_report.check(top.fleet->hosts));
	fleet_warn(top.fleet, 0);
	top.meter = meter_new(top.fleet->hosts->model);
	if (!top.batch)
		top.screen = screen_open(top.first_view, &top.choice);
	tap_on_pause(tap, on_pause, &top);
	fleet_read(top.fleet);
	quit(&top);
}
