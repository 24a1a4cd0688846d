// SPDX-License-Identifier: GPL-2.0
#include "profile.h"
#include "report/missing.h"

static const struct site site_runnable = { .function = "[runnable]" };
static const struct site site_unrecorded = { .function = "[no stack]" };

/* Where a thread last left its CPU. */
struct absence {
	u64 time;
	GPtrArray *frames;
	struct stack *stacks[2];	/* for blocked and runnable time; NULL until needed */
};

struct gatherer {
	struct host *host;
	struct profile *profile;
	struct resolver *resolver;
	GHashTable *stacks;
	GPtrArray *frames;
	GArray *absences;		/* by serial */
	u64 period, skipped, left_out;
};

static size_t key_size(const struct stack *stack)
{
	return sizeof(*stack) - offsetof(struct stack, host) + stack->depth * sizeof(void *);
}

static unsigned int stack_hash(const void *key)
{
	const struct stack *stack = key;
	unsigned int hash = g_direct_hash(stack->comm);

	for (size_t i = 0; i < stack->depth; i++)
		hash = 31 * hash + g_direct_hash(stack->frames[i]);
	return hash;
}

static gboolean stack_equal(const void *a, const void *b)
{
	const struct stack *x = a, *y = b;

	return x->depth == y->depth && !memcmp(&x->host, &y->host, key_size(x));
}

/* @innermost may be NULL. */
static struct stack *stack_get(struct gatherer *gatherer, const char *comm,
			       const struct site *innermost, const GPtrArray *frames)
{
	struct stack *stack = g_malloc0(sizeof(*stack) + (frames->len + 1) * sizeof(void *));
	struct stack *known;

	stack->host = gatherer->host;
	stack->comm = g_intern_string(*comm ? comm : "?");
	if (innermost)
		stack->frames[stack->depth++] = innermost;
	for (unsigned int i = 0; i < frames->len; i++)
		stack->frames[stack->depth++] = frames->pdata[i];
	known = g_hash_table_lookup(gatherer->stacks, stack);
	if (known) {
		g_free(stack);
		return known;
	}
	g_hash_table_add(gatherer->stacks, stack);
	g_ptr_array_add(gatherer->profile->stacks, stack);
	return stack;
}

static void add_time(struct profile *profile, const struct thread *thread, struct stack *stack,
		     u64 begin, u64 time)
{
	if (profile->take)
		profile->take(profile->data, thread, stack, begin, time);
	stack->time += time;
	stack->count++;
	profile->time += time;
	profile->count++;
}

static void on_sample(void *data, struct thread *current, const struct event *event)
{
	struct gatherer *gatherer = data;
	const struct host *host = gatherer->host;
	const struct thread *thread;
	int tid;

	if (event->type != EV_stack_sample || !host_overlaps(host, event->time, event->time))
		return;
	/* The event of an NMI is written a little later, perhaps after a switch. */
	tid = event_int(event, F_tid);
	thread = tid ? thread_find(host->model, tid) : NULL;
	if (thread ? !host_selects(host, thread) : options_narrow(host->options))
		return;
	gatherer->skipped += (u32)event_int(event, F_skipped);
	resolver_unwind(gatherer->resolver, event, gatherer->frames);
	add_time(gatherer->profile, thread,
		 stack_get(gatherer, thread ? thread->comm : tid ? "?" : "idle",
			   gatherer->frames->len ? NULL : &site_unrecorded, gatherer->frames),
		 event->time, gatherer->period);
}

static struct absence *absence_of(const struct gatherer *gatherer, const struct thread *thread)
{
	struct absence *absence;

	absence = thread_slot(gatherer->absences, struct absence, thread);
	absence->frames = absence->frames ?: g_ptr_array_new();
	return absence;
}

static void set_frames(struct absence *absence, u64 time, const struct site *only)
{
	*absence = (struct absence){ time, absence->frames, { NULL, NULL } };
	g_ptr_array_set_size(absence->frames, 0);
	if (only)
		g_ptr_array_add(absence->frames, (void *)only);
}

static void on_switch(void *data, struct thread *thread, const struct event *event)
{
	struct gatherer *gatherer = data;
	struct absence *absence;

	if (event->type != EV_stack_switch || !thread || !thread_is_real(thread) ||
	    event->time > gatherer->host->model->to)
		return;
	absence = absence_of(gatherer, thread);
	set_frames(absence, event->time, NULL);
	if (host_selects(gatherer->host, thread))
		resolver_unwind(gatherer->resolver, event, absence->frames);
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	struct gatherer *gatherer = data;
	const struct host *host = gatherer->host;
	const bool runnable = state == STATE_RUNNABLE;
	struct absence *absence;

	if ((state != STATE_BLOCKED && !runnable) || !thread_is_real(thread) ||
	    !host_selects(host, thread))
		return;
	absence = absence_of(gatherer, thread);
	/* In a gap, the thread may have run and gone to sleep elsewhere. */
	if (!absence->frames->len || absence->time < host->model->covered_time)
		set_frames(absence, host->model->covered_time, &site_unrecorded);
	/* Else every idle daemon would come before the threads that did something. */
	if ((absence->frames->pdata[0] == &site_unrecorded || thread->kernel) && !runnable &&
	    !options_narrow(host->options) && !host->trace->filter_tasks) {
		gatherer->left_out += to - from;
		return;
	}
	if (!absence->stacks[runnable] || strcmp(absence->stacks[runnable]->comm, thread->comm))
		absence->stacks[runnable] = stack_get(gatherer, thread->comm,
						      runnable ? &site_runnable : NULL,
						      absence->frames);
	add_time(gatherer->profile, thread, absence->stacks[runnable], from, to - from);
}

static void on_gone(void *data, struct thread *thread)
{
	g_clear_pointer(&absence_of(data, thread)->frames, g_ptr_array_unref);
}

static u64 hz_of(const struct host *host)
{
	return g_ascii_strtoull(trace_env(host->trace, "profile_hz"), NULL, 10);
}

bool profile_is_possible(const struct profile *profile, const struct host *host)
{
	if (profile->off_cpu)
		return host->trace->has[EV_stack_switch] && host->model->sees_switches &&
		       host->model->sees_wakeups;
	return host->trace->has[EV_stack_sample] && hz_of(host) && hz_of(host) <= NSEC_PER_SEC;
}

static void refuse(const struct profile *profile, const struct host *host)
{
	const bool has_waits = host->trace->has[EV_stack_switch];

	if (!profile->off_cpu)
		die("%s has no samples; record it with --profile%s", host->trace->path,
		    has_waits ? ", or ask for its waits with --off-cpu" : "");
	if (!has_waits)
		die("%s has no stacks of threads that wait; record it with --stacks",
		    host->trace->path);
	host_require(host, "profile --off-cpu", "sched_switch and sched_wakeup");
}

void profile_watch(struct profile *profile, struct host *host, struct resolver *resolver)
{
	static const struct observer on_cpu = { .event = on_sample };
	static const struct observer off_cpu = {
		.event = on_switch, .span = on_span, .gone = on_gone
	};
	struct gatherer *gatherer = g_new(struct gatherer, 1);
	const u64 hz = hz_of(host);

	*gatherer = (struct gatherer){
		.host = host,
		.profile = profile,
		.resolver = resolver,
		.stacks = g_hash_table_new(stack_hash, stack_equal),
		.frames = g_ptr_array_new(),
		.absences = g_array_new(false, true, sizeof(struct absence)),
		.period = hz ? NSEC_PER_SEC / hz : 0,
	};
	model_watch(host->model, profile->off_cpu ? &off_cpu : &on_cpu, gatherer);
	g_ptr_array_add(profile->gatherers, gatherer);
}

static void note_gaps(const struct gatherer *gatherer)
{
	/* A few are normal, and change no share. */
	if (gatherer->skipped > gatherer->profile->count / 100)
		host_note(gatherer->host, "%llu more samples were due while interrupts were off, or while a virtual CPU did not run; they are not counted",
			  gatherer->skipped);
	if (gatherer->left_out)
		host_note(gatherer->host, "the sleeps of kernel threads, and those that began before the trace, count only with --pid or --comm");
}

struct profile *profile_new(struct fleet *fleet, bool off_cpu)
{
	struct profile *profile = g_new0(struct profile, 1);

	profile->fleet = fleet;
	profile->off_cpu = off_cpu;
	profile->stacks = g_ptr_array_new();
	profile->gatherers = g_ptr_array_new();
	return profile;
}

void profile_finish(const struct profile *profile)
{
	for (unsigned int i = 0; i < profile->gatherers->len; i++)
		note_gaps(profile->gatherers->pdata[i]);
}

struct profile *profile_read(const struct options *options)
{
	struct fleet *fleet = fleet_open(options, RESOLVER_NEEDS);
	struct profile *profile = profile_new(fleet, options->given & OPT_OFF_CPU);

	for_each_host(host, fleet) {
		if (!profile_is_possible(profile, host))
			refuse(profile, host);
		profile_watch(profile, host, resolver_new(host));
	}
	fleet_read(fleet);
	profile_finish(profile);
	if (!profile->count)
		host_note(fleet->hosts, "no stack was recorded in this part of the trace");
	return profile;
}

/* "_[k]" marks the kernel's functions, as other tools that read folded stacks expect. */
const char *profile_label(const struct site *site, bool lines)
{
	const char *source = lines ? site_source(site) : NULL;
	g_autofree char *label = NULL;

	if (!source && !site->kernel)
		return g_intern_string(site_label(site));
	label = g_strconcat(site_label(site), source ? " " : "_[k]", source, NULL);
	return g_intern_string(label);
}

static int by_labels(const void *a, const void *b)
{
	const GPtrArray *x = ((const struct folded *)a)->labels, *y =
		((const struct folded *)b)->labels;

	for (unsigned int i = 0; i < MIN(x->len, y->len); i++)
		if (x->pdata[i] != y->pdata[i])
			return strcmp(x->pdata[i], y->pdata[i]);
	return compare(x->len, y->len);
}

static struct folded fold(const struct stack *stack, GHashTable *labels)
{
	struct folded folded = { stack->time, stack->count, g_ptr_array_new(), stack };
	g_autoptr(GString) name = text_add(host_prefix(g_string_new(NULL), stack->host),
					   stack->comm);

	g_ptr_array_add(folded.labels, (void *)g_intern_string(name->str));
	for (size_t i = stack->depth; i--;) {
		const char *label = g_hash_table_lookup(labels, stack->frames[i]);

		if (!label) {
			label = profile_label(stack->frames[i],
					      stack->host->options->given & OPT_SOURCE);
			g_hash_table_insert(labels, (void *)stack->frames[i], (void *)label);
		}
		g_ptr_array_add(folded.labels, (void *)label);
	}
	return folded;
}

GArray *profile_fold(const struct profile *profile)
{
	GArray *all = g_array_new(false, false, sizeof(struct folded));
	g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
	struct folded *folded;
	unsigned int kept = 0;

	g_array_set_size(all, profile->stacks->len);
	folded = (struct folded *)all->data;
	for (unsigned int i = 0; i < all->len; i++)
		folded[i] = fold(profile->stacks->pdata[i], labels);
	g_array_sort(all, by_labels);
	for (unsigned int i = 0; i < all->len; i++) {
		if (!kept || by_labels(&folded[kept - 1], &folded[i])) {
			folded[kept++] = folded[i];
			continue;
		}
		folded[kept - 1].time += folded[i].time;
		folded[kept - 1].count += folded[i].count;
		g_ptr_array_unref(folded[i].labels);
	}
	return g_array_set_size(all, kept);
}
