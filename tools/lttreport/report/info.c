// SPDX-License-Identifier: GPL-2.0
/* lttreport info: what a trace is, what it holds and what it misses. */
#include <time.h>

#include "report.h"

struct cpu_info {
	u64 events;
	u64 gaps, uncovered;	/* between its first packet and its last */
	u64 begin, end;
	bool seen;
};

struct info {
	struct host *host;
	u64 events;
	GHashTable *counts;	/* by interned name */
	GArray *cpus;
};

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct info *info = data;
	struct cpu_info dump = { 0 }, *cpu = &dump;
	struct count *count;

	if (event->cpu != CPU_NONE) {
		if (event->cpu >= info->cpus->len)
			g_array_set_size(info->cpus, event->cpu + 1);
		cpu = &g_array_index(info->cpus, struct cpu_info, event->cpu);
	}
	if (event->type == EV_GAP_BEGIN) {
		cpu->end = event->time;
		return;
	}
	if (event->type == EV_GAP_END) {
		cpu->gaps += cpu->seen;
		cpu->uncovered += cpu->seen ? event->time - cpu->end : 0;
		cpu->begin = cpu->seen ? cpu->begin : event->time;
		cpu->seen = true;
		return;
	}

	if (!host_overlaps(info->host, event->time, event->time) ||
	    (thread ? !host_selects(info->host, thread) :
		      options_narrow(info->host->options)))
		return;
	count = g_hash_table_lookup(info->counts, event->name);
	if (!count) {
		count = g_new0(struct count, 1);
		count->name = event->name;
		g_hash_table_insert(info->counts, (void *)event->name, count);
	}
	count->count++;
	cpu->events++;
	info->events++;
}

static void *start(struct host *host)
{
	static const struct observer observer = { .event = on_event };
	struct info *info = g_new0(struct info, 1);

	info->host = host;
	info->counts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	info->cpus = g_array_new(false, true, sizeof(struct cpu_info));
	model_watch(host->model, &observer, info);
	return info;
}

/* A row must have every column, and a list of facts is better without the blanks. */
static void put_fact(struct output *out, const struct host *host, const char *key,
		     const char *heading, const char *value)
{
	put_text(out, key, *value || host->fleet->several ? heading : NULL, *value ? value : NULL);
}

static void put_env(struct output *out, const struct host *host, const char *key,
		    const char *heading)
{
	put_fact(out, host, key, heading, trace_env(host->trace, key));
}

/* A list of event names. LTTng does not say which events its kernel lacked. */
static void put_names(struct output *out, const struct host *host, const char *key,
		      const char *heading)
{
	g_auto(GStrv) names = g_strsplit(trace_env(host->trace, key), " ", 0);

	put_words(out, key, *names || host->fleet->several ? heading : NULL,
		  host->trace->lttng ? NULL : names);
}

static void put_facts(struct output *out, const struct info *info)
{
	const struct host *host = info->host;
	const struct trace *trace = host->trace;
	time_t seconds = trace_time_of_day(trace, trace->begin) / (s64)NSEC_PER_SEC;
	char date[64];
	struct tm tm;

	strftime(date, sizeof(date), "%F %T %z", localtime_r(&seconds, &tm));
	put_text(out, "path", "trace", trace->path);
	put_env(out, host, "tracer_name", "tracer");
	put_env(out, host, "trace_name", "session");
	put_env(out, host, "hostname", host->fleet->several ? NULL : "host");
	put_env(out, host, "kernel_release", "kernel");
	put_fact(out, host, "source", "source",
		 trace->lttng ? "" : trace->stock ? "stock" : "patched");
	put_names(out, host, "events_need_patches", "need patches");
	put_names(out, host, "events_without_hook", "without hook");
	put_fact(out, host, "machine", "machine", trace->machine);
	put_env(out, host, "mode", "mode");
	put_text(out, NULL, "began", date);
	put_duration(out, "duration_ns", "duration", trace->end - trace->begin);
	put_duration(known_if(out, trace->syscall_bias), "syscall_bias_ns",
		     trace->syscall_bias && !host->fleet->several ? "syscall bias" : NULL,
		     trace->syscall_bias);
	put_int(out, "chunks", "chunks", trace->chunks->len);
	put_bytes(out, "bytes", "bytes", trace->bytes);
	put_int(out, "overwritten", trace->flight && !host->fleet->several ? "overwritten" : NULL,
		trace->overwritten);
}

static void print_hosts(const struct fleet *fleet, const GPtrArray *parts, struct output *out)
{
	table_begin(out, "hosts", fleet->several ? "Hosts" : NULL);
	table_show_all(out);
	for (unsigned int i = 0; i < parts->len && table_row(out); i++) {
		const struct info *info = parts->pdata[i];
		const struct trace *trace = info->host->trace;

		put_host(out, info->host);
		put_time(out, "begin_ns", NULL, trace->begin);
		put_int(out, "events", "events", info->events);
		put_int(out, "lost", "lost", trace->lost);
		put_bool(out, "complete", "complete", trace_is_complete(trace));
		put_facts(out, info);
	}
	table_end(out);
}

static void print_cpus(const struct info *info, struct output *out)
{
	for (unsigned int i = 0; i < info->cpus->len; i++) {
		const struct cpu_info *cpu = &g_array_index(info->cpus, struct cpu_info, i);

		if (!cpu->seen || !table_row(out))
			continue;
		put_host(out, info->host);
		put_int(out, "cpu", "CPU", i);
		put_int(out, "events", "EVENTS", cpu->events);
		put_time(out, "begin_ns", "BEGIN", cpu->begin);
		put_time(out, "end_ns", "END", cpu->end);
		put_int(out, "gaps", "GAPS", cpu->gaps);
		put_duration(out, "gap_ns", "IN GAPS", cpu->uncovered);
	}
}

static int by_count(const void *a, const void *b)
{
	const struct count *x = a, *y = b;

	return compare(y->count, x->count) ?: strcmp(x->name, y->name);
}

static void print_counts(const struct info *info, struct output *out)
{
	GList *counts = g_list_sort(g_hash_table_get_values(info->counts), by_count);

	for (const GList *link = counts; link; link = link->next) {
		const struct count *count = link->data;

		if (!table_row(out))
			continue;
		put_host(out, info->host);
		put_int(out, "count", "COUNT", count->count);
		put_text(out, "name", "NAME", count->name);
	}
	g_list_free(counts);
}

static void print(const struct fleet *fleet, const GPtrArray *parts, struct output *out)
{
	u64 events = 0;

	for (unsigned int i = 0; i < parts->len; i++)
		events += ((struct info *)parts->pdata[i])->events;
	if (!fleet->several)
		put_facts(out, parts->pdata[0]);
	put_int(out, "epoch_offset_ns", NULL, fleet->extent.epoch);
	put_int(out, "events", "events", events);
	put_int(out, NULL, "lost", fleet_lost(fleet));
	put_bool(out, NULL, "complete", fleet_complete(fleet));

	print_hosts(fleet, parts, out);
	table_begin(out, "cpus", "CPUs");
	for (unsigned int i = 0; i < parts->len; i++)
		print_cpus(parts->pdata[i], out);
	table_end(out);
	table_begin(out, "event_counts", "Events");
	for (unsigned int i = 0; i < parts->len; i++)
		print_counts(parts->pdata[i], out);
	table_end(out);
}

const struct report info_report = {
	.name = "info",
	.start = start,
	.print = print,
};
