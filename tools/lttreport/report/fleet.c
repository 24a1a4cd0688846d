// SPDX-License-Identifier: GPL-2.0
/* What all commands do alike: open the traces, read them, and own up to their flaws. */
#include "fleet.h"
#include "input/find.h"
#include "input/inspect.h"
#include "replay/replay.h"

GString *host_prefix(GString *out, const struct host *host)
{
	if (host->fleet->several)
		g_string_append_printf(out, "%s: ", host->trace->host);
	return out;
}

void put_host(struct output *out, const struct host *host)
{
	put_text(out, "host", host->fleet->several ? "HOST" : NULL, host->trace->host);
}

void host_note(const struct host *host, const char *format, ...)
{
	g_autoptr(GString) note = host_prefix(g_string_new(NULL), host);
	va_list args;

	va_start(args, format);
	g_string_append_vprintf(note, format, args);
	va_end(args);
	if (g_hash_table_add(host->fleet->noted, (void *)g_intern_string(note->str)))
		g_ptr_array_add(host->fleet->notes, g_strdup(note->str));
}

static void note_losses(const struct host *host)
{
	const struct trace *trace = host->trace;

	if (trace->lost)
		host_note(host, "%llu %s lost; what happened meanwhile is unknown", trace->lost,
			  trace->lost == 1 ? "event was" : "events were");
	if (trace->lost_packets)
		host_note(host, "%llu %s lost; what happened meanwhile is unknown",
			  trace->lost_packets,
			  trace->lost_packets == 1 ? "packet was" : "packets were");
	for (unsigned int i = 0; i < trace->first_damage->len; i++)
		host_note(host, "%s; what happened there is unknown, and 'lttreport repair' makes a copy without it",
			  (char *)trace->first_damage->pdata[i]);
	if (!trace->lost && !trace->lost_packets && !trace->first_damage->len &&
	    (trace->paused || host->model->interrupted))
		host_note(host, "the trace has gaps, as from a pause or a missing chunk; what happened in them is unknown");
}

static void note_clock_steps(const struct host *host)
{
	const struct trace *trace = host->trace;
	s64 before = 0;

	for (unsigned int i = 0; i < trace->eras->len; i++) {
		const struct era *era = &g_array_index(trace->eras, struct era, i);

		if (era->begin > trace->begin)
			host_note(host, "the time of day moved by %+.3f s at %.6f, as by setting the clock or a suspend; durations are not affected, but an export has one offset for all times of day",
				  (double)(era->step - before) / NSEC_PER_SEC,
				  (double)(era->begin - host->fleet->extent.begin) / NSEC_PER_SEC);
		before = era->step;
	}
}

static void note_flaws(const struct host *host)
{
	const struct trace *trace = host->trace;

	for (unsigned int i = 0; i < trace->notes->len; i++)
		host_note(host, "%s", (char *)trace->notes->pdata[i]);
	if (trace->incomplete)
		host_note(host, "the trace is incomplete: %s", trace->incomplete);
	note_losses(host);
	note_clock_steps(host);
	if (trace->overwritten)
		host_note(host, "this flight recording no longer holds its first %llu events, so its CPUs begin at different times",
			  trace->overwritten);
	/* Whoever watches a trace live has just typed its filters. */
	if (trace->tap)
		return;
	if (trace->filter_tasks)
		host_note(host, "only the tasks that passed a filter were recorded");
	if (trace->filter_syscalls)
		host_note(host, "only some syscalls were recorded");
}

/* The clock of the host that has been up longest, so that no time is negative. */
static struct extent share_clock(const GPtrArray *traces)
{
	struct extent all = { .begin = G_MAXUINT64, .epoch = G_MAXINT64 };

	for (unsigned int i = 0; i < traces->len; i++)
		all.epoch = MIN(all.epoch, ((struct trace *)traces->pdata[i])->epoch);
	for (unsigned int i = 0; i < traces->len; i++) {
		struct trace *trace = traces->pdata[i];

		trace_set_epoch(trace, all.epoch);
		all.begin = MIN(all.begin, trace->begin);
		all.end = MAX(all.end, trace->end);
		all.eras = traces->len == 1 ? trace->eras : NULL;
	}
	return all;
}

static void add_host(struct fleet *fleet, struct trace *trace, unsigned int needs)
{
	u64 from = MAX(fleet->from, trace->begin), to = MIN(fleet->to, trace->end);
	struct host host = { fleet, fleet->options, trace, NULL, false };

	if (from > to) {
		host_note(&host, "left out, as its trace lies outside --begin and --end");
		trace_free(trace);
		return;
	}
	host.model = model_new(trace, from, to, needs);
	if (!(fleet->options->given & OPT_RAW_TIMES))
		host.model->syscall_bias = trace->syscall_bias;
	note_flaws(&host);
	fleet->hosts[fleet->nr_hosts++] = host;
}

struct fleet *fleet_open(const struct options *options, unsigned int needs)
{
	return fleet_of(traces_find(options->directories, options->hosts), options, needs);
}

struct fleet *fleet_of(GPtrArray *traces, const struct options *options, unsigned int needs)
{
	/* For 'diff', which has two. */
	static struct fleet fleets[2];
	static unsigned int opened;
	struct fleet *fleet = &fleets[opened++ % G_N_ELEMENTS(fleets)];

	for (unsigned int i = 0; i < traces->len; i++)
		trace_inspect(traces->pdata[i]);
	*fleet = (struct fleet){
		.options = options,
		.hosts = g_new(struct host, traces->len),
		.several = traces->len > 1,
		.extent = share_clock(traces),
		.noted = g_hash_table_new(NULL, NULL),
		.notes = g_ptr_array_new_with_free_func(g_free),
	};
	options_window(options, &fleet->extent, &fleet->from, &fleet->to);
	for (unsigned int i = 0; i < traces->len; i++)
		add_host(fleet, traces->pdata[i], needs);
	g_ptr_array_unref(traces);
	if (!fleet->nr_hosts)
		die("--begin and --end lie between the traces, and in none of them");
	return fleet;
}

static void try_selection(void *data, struct thread *thread)
{
	struct thread earlier = *thread;
	struct host *host = data;

	memcpy(earlier.comm, earlier.first_comm, COMM_SIZE);
	host->selected |= host_selects(host, thread) || host_selects(host, &earlier);
}

/* What could be known only once its trace had been read. */
static void finish_host(struct host *host)
{
	const GPtrArray *threads = host->model->threads;
	const unsigned int damaged = g_hash_table_size(host->trace->damage);

	if (host->trace->tap)
		host->fleet->to = host->trace->end;
	note_losses(host);
	if (damaged > host->trace->first_damage->len)
		host_note(host, "the trace is damaged in %u places in all", damaged);
	if (!host->model->met_events && (host->options->given & (OPT_BEGIN | OPT_END)))
		host_note(host, NOTE_EMPTY_WINDOW);
	for (unsigned int i = 0; i < threads->len && !host->selected; i++)
		if (threads->pdata[i])
			try_selection(host, threads->pdata[i]);
}

void fleet_read(struct fleet *fleet)
{
	static const struct observer observer = { .gone = try_selection };
	g_autofree struct model **models = g_new(struct model *, fleet->nr_hosts);
	bool selected = !options_narrow(fleet->options);

	for_each_host(host, fleet) {
		models[host - fleet->hosts] = host->model;
		if (!selected && !host->model->keeps_dead)
			model_watch(host->model, &observer, host);
	}
	replay(models, fleet->nr_hosts);
	for_each_host(host, fleet) {
		finish_host(host);
		selected |= host->selected;
	}
	if (!selected)
		g_ptr_array_add(fleet->notes,
				g_strdup("no thread in the trace matches --pid and --comm"));
}

void fleet_warn(const struct fleet *fleet, unsigned int first)
{
	for (unsigned int i = first; i < fleet->notes->len; i++)
		warn("note: %s", (char *)fleet->notes->pdata[i]);
}

u64 fleet_lost(const struct fleet *fleet)
{
	u64 lost = 0;

	for_each_host(host, fleet)
		lost += host->trace->lost;
	return lost;
}

bool fleet_complete(const struct fleet *fleet)
{
	for_each_host(host, fleet)
		if (!trace_is_complete(host->trace))
			return false;
	return true;
}

void fleet_put_summary(const struct fleet *fleet, struct output *out)
{
	put_time(out, "begin_ns", NULL, fleet->from);
	put_time(out, "end_ns", NULL, fleet->to);
	put_int(out, "lost", NULL, fleet_lost(fleet));
	put_bool(out, "complete", NULL, fleet_complete(fleet));
	put_notes(out, fleet->notes);
}
