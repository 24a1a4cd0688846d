// SPDX-License-Identifier: GPL-2.0
/*
 * Every span is kept until there are too many. Then short neighbours are merged
 * into segments that keep each state's share, and what counts as short doubles
 * until the budget is met. So proportions stay true at any scale, and a long
 * span keeps its exact ends.
 */
#include "output/text.h"
#include "timeline.h"

#define SEGMENT_BUDGET	200000
#define FIRST_QUANTUM	256

/* One host's tracks by number and by serial, with holes. */
struct index {
	struct timeline *timeline;
	const struct host *host;
	GPtrArray *cpus, *threads;
};

/* Told apart with the common kinds of colour blindness too. */
const char *state_colour(enum state state)
{
	static const char *const colours[NR_STATES] = {
		[STATE_USER] = "#009e73",
		[STATE_SYSCALL] = "#0072b2",
		[STATE_FAULT] = "#cc79a7",
		[STATE_IRQ] = "#d55e00",
		[STATE_SOFTIRQ] = "#e69f00",
		[STATE_OTHER_KERNEL] = "#56b4e9",
		[STATE_RUNNABLE] = "#f0e442",
		[STATE_BLOCKED] = "#e2e5e9",
		[STATE_UNKNOWN] = "#6b7078",
		[STATE_IDLE] = "#f5f6f8",
	};

	return colours[state];
}

/* Adds @next to @last, if they belong together. */
static bool merge(struct segment *last, const struct segment *next, u64 quantum)
{
	bool alike = last->state == next->state && last->state != STATE_MIXED &&
		     last->label == next->label;

	if (!alike && last->length + next->length > quantum)
		return false;
	last->length += next->length;
	if (last->state != next->state)
		last->state = STATE_MIXED;
	if (last->label != next->label)
		last->label = NULL;
	for (int state = 0; state < NR_STATES; state++)
		last->in[state] += next->in[state];
	return true;
}

static void coarsen(struct timeline *timeline)
{
	for (unsigned int i = 0; i < timeline->tracks->len; i++) {
		struct track *track = timeline->tracks->pdata[i];
		struct segment *segments = (struct segment *)track->segments->data;
		unsigned int kept = 1;
		GArray *smaller;

		for (unsigned int next = 1; next < track->segments->len; next++)
			if (!merge(&segments[kept - 1], &segments[next], timeline->quantum))
				segments[kept++] = segments[next];
		timeline->nr_segments -= track->segments->len - kept;

		/* An array never gives memory back, and each track has its busy time. */
		smaller = g_array_sized_new(false, false, sizeof(*segments), kept);
		g_array_append_vals(smaller, segments, kept);
		g_array_unref(track->segments);
		track->segments = smaller;
	}
}

static void make_room(struct timeline *timeline)
{
	/* Threads beyond number can use up any budget; then it has to give. */
	u64 coarsest = MAX((timeline->fleet->to - timeline->fleet->from) / 2048, FIRST_QUANTUM);

	while (timeline->nr_segments > timeline->budget * 3 / 4 && timeline->quantum < coarsest) {
		timeline->quantum = MAX(2 * timeline->quantum, FIRST_QUANTUM);
		coarsen(timeline);
	}
	timeline->budget = MAX(timeline->budget, timeline->nr_segments * 4 / 3);
}

static struct track *extend(const struct index *index, void **slot, u64 from,
			    const struct segment *segment)
{
	struct timeline *timeline = index->timeline;
	struct track *track = *slot;
	GArray *segments;

	if (!track) {
		track = g_new0(struct track, 1);
		track->host = index->host;
		track->begin = from;
		track->segments = g_array_new(false, false, sizeof(*segment));
		g_ptr_array_add(timeline->tracks, track);
		*slot = track;
	}
	segments = track->segments;
	if (!segments->len || !merge(&g_array_index(segments, struct segment, segments->len - 1),
				     segment, timeline->quantum)) {
		g_array_append_vals(segments, segment, 1);
		timeline->nr_segments++;
	}
	return track;
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	struct segment segment = { .length = to - from, .state = state };
	const struct call *call = &thread->call;
	const struct index *index = data;

	segment.in[state] = to - from;
	if (thread_is_real(thread)) {
		if (call->active && !call->cut && call->syscall)
			segment.label = call->syscall->name;
		extend(index, array_slot(index->threads, thread->serial), from,
		       &segment)->thread = thread;
	}
	if (thread->cpu) {
		segment.label = thread_is_real(thread) ? g_intern_string(thread->comm) : NULL;
		extend(index, array_slot(index->cpus, thread->cpu->id), from,
		       &segment)->cpu = thread->cpu->id;
	}
	if (index->timeline->nr_segments > index->timeline->budget)
		make_room(index->timeline);
}

struct timeline *timeline_start(const struct fleet *fleet)
{
	static const struct observer observer = { .span = on_span };
	struct timeline *timeline = g_new0(struct timeline, 1);

	timeline->fleet = fleet;
	timeline->tracks = g_ptr_array_new();
	timeline->budget = SEGMENT_BUDGET;
	for_each_host(host, fleet) {
		struct index *index = g_new(struct index, 1);

		*index = (struct index){ timeline, host, g_ptr_array_new(), g_ptr_array_new() };
		model_watch(host->model, &observer, index);
	}
	return timeline;
}

static int by_time(const void *a, const void *b)
{
	const struct track *x = *(struct track *const *)a, *y = *(struct track *const *)b;

	return compare(y->thread->times.on_cpu, x->thread->times.on_cpu);
}

static int by_birth(const struct thread *x, const struct thread *y)
{
	return compare(x->kernel, y->kernel) ?: compare(x->process->serial, y->process->serial) ?:
	       compare(x->serial, y->serial);
}

static int by_place(const void *a, const void *b)
{
	const struct track *x = *(struct track *const *)a, *y = *(struct track *const *)b;

	return compare(x->host, y->host) ?: compare(!y->thread, !x->thread) ?:
	       (x->thread ? by_birth(x->thread, y->thread) : compare(x->cpu, y->cpu));
}

GPtrArray *timeline_tracks(const struct timeline *timeline, unsigned int limit)
{
	bool narrowed = options_narrow(timeline->fleet->options);
	GPtrArray *tracks = g_ptr_array_new(), *threads = g_ptr_array_new();

	for (unsigned int i = 0; i < timeline->tracks->len; i++) {
		struct track *track = timeline->tracks->pdata[i];

		if (!track->thread)
			g_ptr_array_add(tracks, track);
		else if (host_selects(track->host, track->thread) &&
			 (narrowed || track->thread->times.on_cpu))
			g_ptr_array_add(threads, track);
	}
	g_ptr_array_sort(threads, by_time);
	if (limit && threads->len > limit)
		g_ptr_array_set_size(threads, limit);
	g_ptr_array_extend_and_steal(tracks, threads);
	g_ptr_array_sort(tracks, by_place);
	return tracks;
}

void track_name(GString *out, const struct track *track)
{
	g_autoptr(GString) raw = host_prefix(g_string_new(NULL), track->host);

	if (track->thread)
		g_string_append_printf(raw, "%s %d", track->thread->comm, track->thread->tid);
	else
		g_string_append_printf(raw, "CPU %u", track->cpu);
	text_escape(g_string_truncate(out, 0), raw->str);
}
