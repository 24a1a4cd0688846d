// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport html: one page in which to explore a trace.
 *
 * The page gets records, from which it sums the tables for any range. It also gets the JSON of
 * the reports that it cannot work out, which for a merged page are all of them.
 */
#include "calls.h"
#include "disk.h"
#include "export/export.h"
#include "lanes.h"
#include "output/text.h"
#include "paths.h"
#include "report/open_files.h"
#include "report/report.h"
#include "shell.h"
#include "spans.h"
#include "stacks.h"
#include "uses.h"

#define DEFAULT_ROWS	200

enum { TIME, SYSCALLS, FILES, PROCS, STALLS, INFO, NR_REPORTS };

static const struct report *const reports[NR_REPORTS] = {
	&time_report, &syscalls_report, &files_report, &procs_report, &stalls_report, &info_report,
};

struct host_parts {
	void *of[NR_REPORTS];		/* NULL where its trace does not allow the report */
	struct open_files *open;	/* only with --pid or --comm */
	bool has_paths;
};

struct maker {
	const struct options *given;	/* by the user */
	struct page *page;
	struct host_parts *hosts;
	struct spans *spans;
	struct calls *calls;
	struct sheet *uses;
	struct stacks *stacks;
	struct paths *paths;
	u64 shortest_span, shortest_call;
};

static void watch_host(struct maker *maker, struct host *host)
{
	struct host_parts *parts = &maker->hosts[host_number(host)];
	const bool *has = host->trace->has;
	struct resolver *resolver = NULL;

	for (int i = 0; i < NR_REPORTS; i++) {
		const char *missing = reports[i]->check ? reports[i]->check(host) : NULL;

		if (missing)
			host_leave_out(host, reports[i]->name, missing);
		else
			parts->of[i] = reports[i]->start(host);
	}
	if (has[EV_stack_sample] || has[EV_stack_switch] || has[EV_stack_call]) {
		resolver = resolver_new(host);
		stacks_watch(maker->stacks, host, resolver);
	}
	if (parts->of[FILES])
		uses_watch(maker->page, maker->uses, host);
	if (parts->of[FILES] && options_narrow(host->options))
		parts->open = open_files_watch(host);
	calls_watch(maker->calls, host, parts->of[STALLS], resolver);
	parts->has_paths = !critical_check(host);
	if (parts->has_paths)
		paths_watch(maker->paths, host);
}

/* The words of the command that made the page, less its window and its output. */
static void put_command(struct output *out, const struct options *options)
{
	g_autoptr(GPtrArray) filter = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < options->hosts->len; i++)
		g_ptr_array_add(filter, g_strconcat("--host=", options->hosts->pdata[i], NULL));
	for (unsigned int i = 0; i < options->comms->len; i++)
		g_ptr_array_add(filter, g_strconcat("--comm=", options->comms->pdata[i], NULL));
	for (unsigned int i = 0; i < options->pids->len; i++)
		g_ptr_array_add(filter,
				g_strdup_printf("--pid=%d", g_array_index(options->pids, int, i)));
	put_list(out, "filter", NULL, filter);
	put_bool(out, "narrowed", NULL, options_narrow(options));
	put_words(out, "directories", NULL, options->directories);
}

static void put_abilities(struct output *out, const struct host *host,
			  const struct host_parts *parts)
{
	static const enum event_type needed[] = {
		EV_fs_open, EV_fs_read, EV_fs_write, EV_net_recv, EV_net_send,
		EV_kernel_arch_syscall_exit, EV_sched_switch,
	};
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (int state = 0; state < NR_STATES; state++)
		if (!state_is_measured(host->model, state))
			g_ptr_array_add(names, (void *)state_name(state));
	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
		if (trace_unavailable(host->trace, needed[i]))
			g_ptr_array_add(names, (void *)event_type_name(needed[i]));
	for (int i = 0; i < NR_REPORTS; i++)
		if (!parts->of[i])
			g_ptr_array_add(names, (void *)reports[i]->name);
	if (!parts->has_paths)
		g_ptr_array_add(names, (void *)"critical-path");
	if (host->trace->filter_syscalls)
		g_ptr_array_add(names, (void *)"loops");
	put_list(out, "lacks", NULL, names);
}

static void put_hosts(struct output *out, const struct maker *maker)
{
	unsigned int processes = 0;

	table_begin(out, "hosts", NULL);
	for_each_host(host, maker->page->fleet) {
		const struct host_parts *parts = &maker->hosts[host_number(host)];

		table_row(out);
		put_text(out, "name", NULL, host->trace->host);
		put_text(out, "abi", NULL, host->trace->abi);
		put_time(out, "from", NULL, host->model->from);
		put_time(out, "to", NULL, host->model->to);
		put_time(out, "ending", NULL, spans_ending(maker->spans, host));
		put_int(out, "subject", NULL,
			page_thread_number(maker->page, host, critical_subject(host)));
		/* As 'procs' numbers them. */
		put_int(out, "first_process", NULL, processes);
		processes += parts->of[PROCS] ? host->model->processes->len : 0;
		put_abilities(out, host, parts);
	}
	table_end(out);
}

static void put_summary(struct output *out, const struct maker *maker)
{
	const struct fleet *fleet = maker->page->fleet;

	fleet_put_summary(fleet, out);
	put_duration(out, "duration_ns", NULL, fleet->extent.end - fleet->extent.begin);
	put_bool(out, "several", NULL, fleet->several);
	put_int(out, "events", NULL, spans_events(maker->spans));
	put_int(out, "limit", NULL, MAX_DETAILED_EVENTS);
	put_bool(out, "merged", NULL, maker->page->merged);
	put_duration(out, "shortest_span_ns", NULL, maker->shortest_span);
	put_duration(out, "shortest_call_ns", NULL, maker->shortest_call);
	put_int(out, "rows", NULL, options_top(maker->given, DEFAULT_ROWS));
	put_command(out, maker->given);
	put_hosts(out, maker);

	table_begin(out, "open_files", NULL);
	for (unsigned int i = 0; i < fleet->nr_hosts; i++)
		if (maker->hosts[i].open)
			open_files_put(maker->hosts[i].open, out);
	table_end(out);
}

static void put_report(struct output *out, const struct maker *maker, int report)
{
	const struct fleet *fleet = maker->page->fleet;
	g_autoptr(GPtrArray) parts = g_ptr_array_new();

	for (unsigned int i = 0; i < fleet->nr_hosts; i++)
		if (maker->hosts[i].of[report])
			g_ptr_array_add(parts, maker->hosts[i].of[report]);
	reports[report]->print(fleet, parts, out);
}

static ssize_t append(void *text, const char *bytes, size_t size)
{
	g_string_append_len(text, bytes, size);
	return size;
}

/* An object with the summary, and with a member for each report that the page needs. */
static GString *gather_facts(const struct maker *maker)
{
	const u64 origin = maker->page->fleet->extent.begin;
	GString *facts = g_string_new("{\"summary\":");
	FILE *file = fopencookie(facts, "w", (cookie_io_functions_t){ .write = append });
	struct output *out;

	if (!file)
		die("out of memory");
	out = output_open(file, OUTPUT_JSON_RELATIVE, origin, 0);
	put_summary(out, maker);
	output_close(out);
	for (int i = maker->page->merged ? TIME : PROCS; i < NR_REPORTS; i++) {
		fprintf(file, ",\"%s\":", reports[i]->name);
		out = output_open(file, OUTPUT_JSON_RELATIVE, origin, 0);
		put_report(out, maker, i);
		output_close(out);
	}
	fputc('}', file);
	fclose(file);
	return facts;
}

/* The reports are to give every row, as they do for a script, and the log its stacks. */
static const struct options *for_reports(const struct options *options)
{
	static struct options all;

	all = *options;
	all.given |= OPT_JSON | OPT_TOP | OPT_STACKS;
	all.top = 0;
	return &all;
}

void html_main(const struct options *options)
{
	struct fleet *fleet = fleet_open(for_reports(options), RESOLVER_NEEDS | NEEDS_DEAD);
	g_autofree struct host_parts *hosts = g_new0(struct host_parts, fleet->nr_hosts);
	struct maker maker = { .given = options, .hosts = hosts };
	g_autoptr(GString) facts = NULL;
	FILE *file;

	for_each_host(host, fleet)
		host_require(host, "html", time_report.check(host));
	file = file_create(options->output);
	maker.page = page_new(fleet);
	maker.spans = spans_watch(maker.page);
	maker.calls = calls_new(maker.page);
	maker.uses = uses_new(maker.page);
	maker.stacks = stacks_new(maker.page);
	maker.paths = paths_new(maker.page);
	for_each_host(host, fleet)
		watch_host(&maker, host);

	fleet_read(fleet);
	maker.shortest_span = spans_finish(maker.spans);
	maker.shortest_call = calls_finish(maker.calls);
	stacks_finish(maker.stacks);
	paths_finish(maker.paths);
	lanes_put(maker.page);
	fleet_warn(fleet, 0);
	if (maker.page->merged)
		warn("note: with more than %d events, the page merges short spans and has only the longest calls; --begin and --end choose a part to keep whole",
		     MAX_DETAILED_EVENTS);

	facts = gather_facts(&maker);
	shell_write(file, maker.page, facts);
	file_close(file, options->output);
	page_free(maker.page);
}
