// SPDX-License-Identifier: GPL-2.0
/* What all commands do alike: open the traces, read them, and own up to their flaws. */
#include "fleet.h"
#include "input/find.h"
#include "model/replay.h"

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
	if (!g_ptr_array_find_with_equal_func(host->fleet->notes, note->str, g_str_equal, NULL))
		g_ptr_array_add(host->fleet->notes, g_strdup(note->str));
}

void host_want(const struct host *host, const char *effect, ...)
{
	g_autoptr(GString) missing = g_string_new(NULL);
	enum event_type type;
	va_list args;

	va_start(args, effect);
	while ((type = va_arg(args, int)) != EV_OTHER)
		if (!host->trace->has[type])
			g_string_append_printf(missing, "%s%s", missing->len ? ", " : "",
					       event_type_name(type));
	va_end(args);
	if (missing->len)
		host_note(host, "the trace lacks %s: %s", missing->str, effect);
}

void host_require(const struct host *host, const char *command, const char *missing)
{
	if (missing)
		die("%s lacks events that '%s' needs: %s; %s", host->trace->path, command, missing,
		    host->trace->lttng ?
		    "it is a trace of LTTng's, so record them with 'lttng enable-event -k'" :
		    "record them with --events, or leave that option out");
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
	if (!trace->lost && !trace->lost_packets && (trace->paused || host->model->interrupted))
		host_note(host, "the trace has gaps, as from a pause or a missing chunk; what happened in them is unknown");
}

static void note_flaws(const struct host *host)
{
	const struct trace *trace = host->trace;

	if (trace->incomplete)
		host_note(host, "the trace is incomplete: %s", trace->incomplete);
	note_losses(host);
	if (trace->overwritten)
		host_note(host, "this flight recording no longer holds its first %llu events, so its CPUs begin at different times",
			  trace->overwritten);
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
	}
	return all;
}

static void add_host(struct fleet *fleet, struct trace *trace, bool track_files)
{
	u64 from = MAX(fleet->from, trace->begin), to = MIN(fleet->to, trace->end);
	struct host host = { fleet, fleet->options, trace, NULL };

	if (from > to) {
		host_note(&host, "left out, as its trace lies outside --begin and --end");
		trace_free(trace);
		return;
	}
	host.model = model_new(trace, from, to, track_files);
	note_flaws(&host);
	fleet->hosts[fleet->nr_hosts++] = host;
}

struct fleet *fleet_open(const struct options *options, bool track_files)
{
	GPtrArray *traces = traces_find(options->directories, options->hosts);
	static struct fleet fleet;

	for (unsigned int i = 0; i < traces->len; i++)
		trace_inspect(traces->pdata[i]);
	fleet = (struct fleet){
		.options = options,
		.hosts = g_new(struct host, traces->len),
		.several = traces->len > 1,
		.extent = share_clock(traces),
		.notes = g_ptr_array_new_with_free_func(g_free),
	};
	options_window(options, &fleet.extent, &fleet.from, &fleet.to);
	for (unsigned int i = 0; i < traces->len; i++)
		add_host(&fleet, traces->pdata[i], track_files);
	g_ptr_array_unref(traces);
	if (!fleet.nr_hosts)
		die("--begin and --end lie between the traces, and in none of them");
	return &fleet;
}

static bool anyone_selected(const struct host *host)
{
	for (unsigned int i = 0; i < host->model->threads->len; i++) {
		struct thread earlier = *(struct thread *)host->model->threads->pdata[i];

		if (host_selects(host, &earlier))
			return true;
		memcpy(earlier.comm, earlier.first_comm, COMM_SIZE);
		if (host_selects(host, &earlier))
			return true;
	}
	return false;
}

void fleet_read(struct fleet *fleet)
{
	g_autofree struct model **models = g_new(struct model *, fleet->nr_hosts);
	bool selected = !options_narrow(fleet->options);

	for (unsigned int i = 0; i < fleet->nr_hosts; i++)
		models[i] = fleet->hosts[i].model;
	replay(models, fleet->nr_hosts);
	for_each_host(host, fleet) {
		note_losses(host);
		selected = selected || anyone_selected(host);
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
		if (host->trace->incomplete)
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
