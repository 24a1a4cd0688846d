// SPDX-License-Identifier: GPL-2.0
/* What all reports do alike: open the trace, read it, and own up to its flaws. */
#include "report.h"

void run_note(struct run *run, const char *format, ...)
{
	va_list args;
	char *note;

	va_start(args, format);
	note = g_strdup_vprintf(format, args);
	va_end(args);
	if (g_ptr_array_find_with_equal_func(run->notes, note, g_str_equal, NULL))
		g_free(note);
	else
		g_ptr_array_add(run->notes, note);
}

void run_want(struct run *run, const char *effect, ...)
{
	GString *missing = g_string_new(NULL);
	enum event_type type;
	va_list args;

	va_start(args, effect);
	while ((type = va_arg(args, int)) != EV_OTHER)
		if (!run->trace->has[type])
			g_string_append_printf(missing, "%s%s", missing->len ? ", " : "",
					       event_type_name(type));
	va_end(args);
	if (missing->len)
		run_note(run, "the trace lacks %s: %s", missing->str, effect);
	g_string_free(missing, true);
}

void run_require(const struct run *run, const char *report, const char *missing)
{
	if (missing)
		die("%s lacks events that '%s' needs: %s; %s", run->trace->path, report, missing,
		    run->trace->lttng ? "it is a trace of LTTng's" :
					"record them with --events, or leave that option out");
}

static void note_losses(struct run *run)
{
	const struct trace *trace = run->trace;

	if (trace->lost)
		run_note(run, "%llu %s lost; what happened meanwhile is unknown", trace->lost,
			 trace->lost == 1 ? "event was" : "events were");
	if (trace->lost_packets)
		run_note(run, "%llu packets were lost; what happened meanwhile is unknown",
			 trace->lost_packets);
	if (!trace->lost && !trace->lost_packets && (trace->paused || run->model->interrupted))
		run_note(run, "the trace has gaps, as from a pause or a missing chunk; what happened in them is unknown");
}

void run_open(struct run *run, const struct options *options, bool track_files)
{
	struct trace *trace = trace_open(options->directory);
	u64 from, to;

	options_window(options, trace, &from, &to);
	*run = (struct run){
		.options = options,
		.trace = trace,
		.model = model_new(trace, from, to, track_files && !trace->lttng),
		.notes = g_ptr_array_new_with_free_func(g_free),
	};

	if (trace->incomplete)
		run_note(run, "the trace is incomplete: %s", trace->incomplete);
	note_losses(run);
	if (chunk_env_int(trace->chunks->pdata[0], "overwritten"))
		run_note(run, "this flight recording no longer holds its first %s events, so its CPUs begin at different times",
			 trace_env(trace, "overwritten"));
	if (trace->filter_tasks)
		run_note(run, "only the tasks that passed a filter were recorded");
	if (trace->filter_syscalls)
		run_note(run, "only some syscalls were recorded");
}

static bool anyone_selected(const struct run *run)
{
	for (unsigned int i = 0; i < run->model->threads->len; i++) {
		struct thread earlier = *(struct thread *)run->model->threads->pdata[i];

		if (run_selects(run, &earlier))
			return true;
		memcpy(earlier.comm, earlier.first_comm, COMM_SIZE);
		if (run_selects(run, &earlier))
			return true;
	}
	return false;
}

void run_read(struct run *run)
{
	model_run(run->model);
	note_losses(run);
	if ((run->options->given & (OPT_PID | OPT_COMM)) && !anyone_selected(run))
		run_note(run, "no thread in the trace matches --pid and --comm");
}

void run_warn(const struct run *run, unsigned int first)
{
	for (unsigned int i = first; i < run->notes->len; i++)
		warn("note: %s", (char *)run->notes->pdata[i]);
}

void run_put_summary(const struct run *run, struct output *out)
{
	put_time(out, "begin_ns", NULL, run->model->from);
	put_time(out, "end_ns", NULL, run->model->to);
	put_int(out, "lost", NULL, run->trace->lost);
	put_bool(out, "complete", NULL, !run->trace->incomplete);
	put_notes(out, run->notes);
}

void report_main(const struct report *report, const struct options *options)
{
	bool json = options->given & OPT_JSON;
	unsigned int rows = json ? 0 : report->rows;
	struct output *out;
	struct run run;
	void *data;

	run_open(&run, options, report->needs_files);
	run_require(&run, report->name, report->check ? report->check(&run) : NULL);
	data = report->start(&run);
	run_read(&run);

	/* A person sees the notes above the tables; a script may never look. */
	if (json)
		run_warn(&run, 0);
	out = output_open(stdout, json ? OUTPUT_JSON : OUTPUT_TEXT, run.trace->begin,
			  options->given & OPT_TOP ? options->top : rows);
	run_put_summary(&run, out);
	report->print(data, out);
	output_close(out);
}
