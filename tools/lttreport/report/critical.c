// SPDX-License-Identifier: GPL-2.0
/* lttreport critical-path: the threads and waits that decided how long a process took. */
#include "chain.h"
#include "lib/launcher.h"
#include "output/text.h"
#include "report.h"

#define ROWS	15

struct critical {
	struct host *host;
	struct chains *chains;
	GPtrArray *commands;	/* the last argv of each process, by its serial */
};

/* A step as cut to the path, or the sum of those that are alike. */
struct part {
	const struct step *step;
	u64 begin, time;
};

const char *critical_check(const struct host *host)
{
	const bool *has = host->trace->has;

	if (!host->model->sees_switches || !has[EV_sched_waking] || !has[EV_sched_wakeup])
		return "sched_switch, sched_waking and sched_wakeup";
	host_want(host, "a new thread does not lead back to its parent", EV_sched_process_fork,
		  EV_sched_wakeup_new, EV_OTHER);
	host_want(host, "waits are not followed through interrupts", EV_kernel_irq_entry,
		  EV_kernel_irq_exit, EV_softirq_raise, EV_softirq_entry, EV_softirq_exit,
		  EV_OTHER);
	return NULL;
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	const struct critical *critical = data;
	void **command;

	if (event->type != EV_fs_exec || !thread || !thread_is_real(thread) ||
	    event_int(event, F_ret))
		return;
	command = array_slot(critical->commands, thread->process->serial);
	g_strfreev(*command);
	*command = event_strings(event, F_argv);
}

static void *start(struct host *host)
{
	static const struct observer observer = { .event = on_event };
	struct critical *critical = g_new(struct critical, 1);

	*critical = (struct critical){ host, chains_watch(host->model), g_ptr_array_new() };
	model_watch(host->model, &observer, critical);
	return critical;
}

static u64 end_of(const struct model *model, const struct thread *thread)
{
	return MIN(thread->end, model->to);
}

static u64 length_of(const struct model *model, const struct thread *thread)
{
	return end_of(model, thread) - MAX(thread->begin, model->from);
}

const struct thread *critical_subject(const struct host *host)
{
	const struct model *model = host->model;
	const struct thread *best = NULL;

	for (unsigned int i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];

		if (!host_overlaps(host, thread->begin, thread->end) ||
		    (options_narrow(host->options) ? !host_selects(host, thread) :
						     strcmp(thread->first_comm, LAUNCHER_NAME)))
			continue;
		if (!best || (compare(length_of(model, thread), length_of(model, best)) ?:
			      compare(best->tid, thread->tid)) > 0)
			best = thread;
	}
	return best;
}

/* The last step comes first. */
static GArray *list_steps(const struct step *last, u64 from)
{
	GArray *steps = g_array_new(false, false, sizeof(struct part));

	for (const struct step *step = last; step && step->end > from; step = step->before) {
		const u64 begin = MAX(step->before ? step->before->end : 0, from);

		g_array_append_vals(steps, &(struct part){ step, begin, step->end - begin }, 1);
	}
	return steps;
}

static unsigned int kind_hash(const void *key)
{
	const struct step *step = ((const struct part *)key)->step;

	return g_direct_hash(step->thread) + 31 * g_direct_hash(step->rival) + step->activity;
}

static gboolean kind_equal(const void *a, const void *b)
{
	const struct step *x = ((const struct part *)a)->step, *y = ((const struct part *)b)->step;

	return x->thread == y->thread && x->activity == y->activity && x->rival == y->rival &&
	       x->call == y->call && x->cause == y->cause && x->inferred == y->inferred;
}

static unsigned int thread_hash(const void *key)
{
	return g_direct_hash(((const struct part *)key)->step->thread);
}

static gboolean thread_equal(const void *a, const void *b)
{
	return ((const struct part *)a)->step->thread == ((const struct part *)b)->step->thread;
}

static int by_begin(const void *a, const void *b)
{
	return compare(((const struct part *)a)->begin, ((const struct part *)b)->begin);
}

static int by_time(const void *a, const void *b)
{
	return compare(((const struct part *)b)->time, ((const struct part *)a)->time) ?:
	       by_begin(a, b);
}

/* A step is cut in two wherever another chain branches off. */
static void join_neighbours(GArray *steps)
{
	struct part *parts = (struct part *)steps->data;
	unsigned int kept = 0;

	g_array_sort(steps, by_begin);
	for (unsigned int i = 0; i < steps->len; i++) {
		if (kept && kind_equal(&parts[kept - 1], &parts[i]))
			parts[kept - 1].time += parts[i].time;
		else
			parts[kept++] = parts[i];
	}
	g_array_set_size(steps, kept);
}

/* The longest sum comes first. */
static GArray *sum_up(const GArray *steps, GHashFunc hash, GEqualFunc equal)
{
	g_autoptr(GHashTable) indexes = g_hash_table_new(hash, equal);
	GArray *sums = g_array_new(false, false, sizeof(struct part));

	for (unsigned int i = 0; i < steps->len; i++) {
		struct part *part = &g_array_index(steps, struct part, i);
		void *index;

		if (g_hash_table_lookup_extended(indexes, part, NULL, &index)) {
			g_array_index(sums, struct part,
				      GPOINTER_TO_UINT(index)).time += part->time;
			continue;
		}
		g_hash_table_insert(indexes, part, GUINT_TO_POINTER(sums->len));
		g_array_append_val(sums, *part);
	}
	g_array_sort(sums, by_time);
	return sums;
}

static void put_reason(struct output *out, const struct step *step)
{
	const struct thread *rival = step->rival;
	g_autoptr(GString) text = g_string_new(step->cause);

	put_text(out, "call", "IN", step->call ? step->call->name : NULL);
	put_text(out, "cause", NULL, step->cause);
	put_id(out, "rival_tid", NULL, rival ? rival->tid : TID_UNKNOWN);
	put_text(out, "rival_comm", NULL, rival ? rival->comm : NULL);
	put_bool(out, "inferred", NULL, step->inferred && (rival || step->cause));
	if (rival)
		g_string_printf(text, rival->tid ? "%s %d" : "an %s CPU", rival->comm, rival->tid);
	if (text->len && step->inferred)
		text_add(text, " (inferred)");
	put_text(out, NULL, "WAITING FOR", text->len ? text->str : NULL);
}

static void put_share(struct output *out, const struct part *part, u64 whole)
{
	const struct thread *thread = part->step->thread;
	char share[16];

	snprintf(share, sizeof(share), "%.1f%%", 100.0 * part->time / whole);
	put_duration(out, "time_ns", "TIME", part->time);
	put_number(out, NULL, "SHARE", share);
	put_id(out, "tid", "TID", thread ? thread->tid : TID_UNKNOWN);
	put_id(out, "pid", NULL, thread ? thread_pid(thread) : TID_UNKNOWN);
	put_text(out, "comm", "COMM", thread ? thread->comm : NULL);
}

static void put_part(struct output *out, const struct part *part, u64 whole)
{
	static const char *const activities[] = { "running", "runnable", "blocked", "unknown" };

	put_share(out, part, whole);
	put_text(out, "state", "STATE", activities[part->step->activity]);
	put_reason(out, part->step);
}

static void print_threads(struct output *out, const struct critical *critical, const GArray *steps,
			  u64 whole, unsigned int limit)
{
	g_autoptr(GArray) sums = sum_up(steps, thread_hash, thread_equal);
	const bool cut = limit && sums->len > limit;

	g_array_sort(g_array_set_size(sums, cut ? limit : sums->len), by_begin);
	table_begin(out, "threads", cut ? "The main threads on the path, in order" :
					  "The threads on the path, in order");
	for (unsigned int i = 0; i < sums->len && table_row(out); i++) {
		const struct part *sum = &g_array_index(sums, struct part, i);
		const struct thread *thread = sum->step->thread;
		char **command =
			thread ? *array_slot(critical->commands, thread->process->serial) : NULL;

		put_time(out, "begin_ns", "FROM", sum->begin);
		put_share(out, sum, whole);
		put_words(out, "argv", "COMMAND", command && *command ? command : NULL);
	}
	table_end(out);
}

static void print_path(struct output *out, const struct critical *critical,
		       const struct thread *subject)
{
	const struct options *options = critical->host->options;
	const struct model *model = critical->host->model;
	const u64 from = MAX(subject->begin, model->from), whole = length_of(model, subject);
	const unsigned int limit = options_top(options, options->given & OPT_JSON ? 0 : ROWS);
	g_autoptr(GArray) steps = list_steps(chain_of(critical->chains, subject), from);
	g_autoptr(GArray) sums = NULL;

	join_neighbours(steps);
	sums = sum_up(steps, kind_hash, kind_equal);
	put_host(out, critical->host);
	put_int(out, "tid", "thread", subject->tid);
	put_text(out, "comm", "name", subject->comm);
	put_duration(out, "duration_ns", "took", whole);
	table_begin(out, "parts", "Where that time went");
	for (unsigned int i = 0; i < sums->len; i++)
		if (table_row(out))
			put_part(out, &g_array_index(sums, struct part, i), whole);
	table_end(out);
	print_threads(out, critical, steps, whole, limit);

	table_begin(out, "steps", NULL);
	for (unsigned int i = 0; i < steps->len && table_row(out); i++) {
		put_time(out, "begin_ns", NULL, g_array_index(steps, struct part, i).begin);
		put_part(out, &g_array_index(steps, struct part, i), whole);
	}
	table_end(out);
}

void critical_main(const struct options *options)
{
	struct fleet *fleet = fleet_open(options, NEEDS_DEAD | NEEDS_OUTSIDE);
	const bool json = options->given & OPT_JSON;
	const struct thread *subject;
	struct critical *critical;
	struct output *out;

	if (fleet->nr_hosts > 1)
		die_usage("a path cannot be followed from one host to another; choose one with --host");
	host_require(fleet->hosts, "critical-path", critical_check(fleet->hosts));
	critical = start(fleet->hosts);
	fleet_read(fleet);
	subject = critical_subject(fleet->hosts);
	if (!subject && options_narrow(options))
		die("no thread in this part of the trace matches --pid and --comm");
	if (!subject)
		die_usage("this part of the trace has no command of 'lttctl record'; choose a process with --pid or --comm");

	if (json)
		fleet_warn(fleet, 0);
	out = output_open(stdout, json ? OUTPUT_JSON : OUTPUT_TEXT, fleet->extent.begin,
			  options_top(options, json ? 0 : ROWS));
	fleet_put_summary(fleet, out);
	print_path(out, critical, subject);
	output_close(out);
}
