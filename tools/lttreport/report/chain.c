// SPDX-License-Identifier: GPL-2.0
#include <sys/sysmacros.h>

#include "chain.h"
#include "model/modes.h"
#include "model/registry.h"
#include "model/step.h"

#define TURNS_KEPT	256

/* Where a wake-up comes from. */
struct origin {
	struct step *chain;	/* to go on from; NULL to keep one's own */
	const char *cause;	/* of the time between that and the wake-up */
	bool inferred;
};

struct sleeper {
	struct step *chain;
	u64 throttled;		/* when its cgroup was last found to be; 0 since it has run */
	struct origin origin;	/* between its sched_waking and its sched_wakeup */
};

struct processor {
	const char *handler, *softirq;	/* that it is in; interned */
	bool hard;
	struct origin disk;	/* of the request that this interrupt has completed */
	/* Who has asked for NET_RX since it last began, and who had by then. */
	enum { ASKED_NOT, ASKED_BY_THREAD, ASKED_BY_OTHERS } asked;
	const struct thread *asker;
	struct origin packet, receiving;

	/* A ring of the threads that it ran last. */
	struct turn {
		const struct thread *thread;
		u64 begin, end;
	} turns[TURNS_KEPT];
	u64 nr_turns, turn_began;

	/* The cgroup that was last throttled here, and when; 0 once one of its threads has run. */
	u64 throttled_cgroup, throttled;
};

struct request {
	u64 sector;
	u32 device;
	struct step *chain;	/* of the thread that issued it */
};

struct chains {
	struct model *model;
	GArray *sleepers;	/* by serial */
	GPtrArray *processors;
	GHashTable *requests;
	u64 turns_left;		/* that may yet become steps */
	u64 rivals_ended;	/* when that reached 0 */
};

static struct step *step_get(struct step *step)
{
	if (step)
		step->references++;
	return step;
}

static void step_put(struct step *step)
{
	while (step && !--step->references) {
		struct step *before = step->before;

		g_free(step);
		step = before;
	}
}

/* Takes over @chain. */
static void origin_set(struct origin *origin, struct step *chain, const char *cause, bool inferred)
{
	step_put(origin->chain);
	*origin = (struct origin){ chain, cause, inferred };
}

static void origin_move(struct origin *to, struct origin *from)
{
	origin_set(to, from->chain, from->cause, from->inferred);
	*from = (struct origin){ 0 };
}

static struct sleeper *sleeper_of(const struct chains *chains, const struct thread *thread)
{
	return thread_slot(chains->sleepers, struct sleeper, thread);
}

const struct step *chain_of(const struct chains *chains, const struct thread *thread)
{
	return sleeper_of(chains, thread)->chain;
}

static struct processor *processor_of(const struct chains *chains, unsigned int cpu)
{
	void **slot = array_slot(chains->processors, cpu);

	*slot = *slot ?: g_new0(struct processor, 1);
	return *slot;
}

/* Lengthens *@chain up to the end of @step, if it is not that long already. */
static void extend(const struct chains *chains, struct step **chain, struct step step)
{
	struct step *last = *chain;

	if (step.end <= (last ? last->end : chains->model->from))
		return;
	if (last && last->references == 1 && last->thread == step.thread &&
	    last->activity == step.activity && last->rival == step.rival &&
	    last->call == step.call && last->cause == step.cause &&
		    last->inferred == step.inferred) {
		last->end = step.end;
		return;
	}
	step.before = last;
	step.references = 1;
	*chain = g_memdup2(&step, sizeof(step));
}

/* A step for each thread that had the CPU for which @step's thread was waiting. */
static void add_turns(struct chains *chains, struct step **chain, struct step step, u64 from)
{
	/* The number comes from an event. No CPU has the last one, so it has no turns. */
	const unsigned int id = MIN(step.thread->queued_on, MAX_CPUS);
	const GPtrArray *cpus = chains->model->cpus;
	const struct cpu *cpu = id < cpus->len ? cpus->pdata[id] : NULL;
	const struct processor *processor = processor_of(chains, id);
	const u64 to = step.end;
	u64 first = processor->nr_turns;

	if (!chains->turns_left) {
		chains->rivals_ended = chains->rivals_ended ?: to;
		extend(chains, chain, step);
		return;
	}
	while (first && processor->nr_turns - first < TURNS_KEPT &&
	       processor->turns[(first - 1) % TURNS_KEPT].end > from)
		first--;
	chains->turns_left -= MIN(processor->nr_turns - first, chains->turns_left);
	for (u64 i = first; i <= processor->nr_turns; i++) {
		const struct turn turn = i < processor->nr_turns ?
			processor->turns[i % TURNS_KEPT] :
			(struct turn){ cpu ? cpu->current : NULL, processor->turn_began, to };

		/* What lies before the oldest turn that is kept has no rival. */
		step.rival = NULL;
		step.end = MIN(turn.begin, to);
		extend(chains, chain, step);
		step.rival = turn.thread && turn.thread->tid >= 0 ? turn.thread : NULL;
		step.end = MIN(turn.end, to);
		extend(chains, chain, step);
	}
}

static const char *throttling_of(const struct model *model, u64 cgroup)
{
	g_autofree char *text = g_strconcat("the CPU quota of cgroup ",
					    cgroup_path(model, cgroup) ?: "?", NULL);

	return g_intern_string(text);
}

/* When the runnable @thread came to wait for its cgroup's next quota, or 0 if it did not. */
static u64 throttled_since(const struct chains *chains, const struct thread *thread)
{
	const struct processor *processor = processor_of(chains, MIN(thread->queued_on, MAX_CPUS));

	if (sleeper_of(chains, thread)->throttled || processor->throttled_cgroup != thread->cgroup)
		return sleeper_of(chains, thread)->throttled;
	return processor->throttled;
}

/* No event tells of a move to another CPU's queue, or of the end of throttling. */
static void add_runnable(struct chains *chains, struct step **chain, struct step step, u64 from)
{
	const u64 throttled = throttled_since(chains, step.thread), to = step.end;

	step.activity = ACTIVITY_RUNNABLE;
	step.inferred = true;
	step.end = throttled ? CLAMP(throttled, from, to) : to;
	add_turns(chains, chain, step, from);
	if (step.end == to)
		return;
	step.end = to;
	step.cause = throttling_of(chains->model, step.thread->cgroup);
	extend(chains, chain, step);
}

static const struct syscall *call_of(const struct thread *thread)
{
	return thread->call.active && !thread->call.cut ? thread->call.syscall : NULL;
}

static void on_span(void *data, struct thread *thread, enum state state, u64 from, u64 to)
{
	struct chains *chains = data;
	struct step step = { .end = to, .thread = thread, .activity = ACTIVITY_UNKNOWN };
	struct step **chain;

	if (!thread_is_real(thread))
		return;
	chain = &sleeper_of(chains, thread)->chain;
	extend(chains, chain, (struct step){ .end = from, .activity = ACTIVITY_UNKNOWN });
	if (thread->cpu) {
		step.activity = ACTIVITY_RUNNING;
	} else if (state == STATE_BLOCKED) {
		step.activity = ACTIVITY_BLOCKED;
		step.call = call_of(thread);
	} else if (state == STATE_RUNNABLE) {
		add_runnable(chains, chain, step, from);
		return;
	}
	extend(chains, chain, step);
}

/*
 * That of the running @thread, up to now. The caller gets a reference. This leaves the thread's
 * time unsettled, since a later event may yet tell other observers which mode it was in.
 */
static struct step *chain_now(const struct chains *chains, struct thread *thread)
{
	const u64 from = MAX(thread->since, chains->model->from);
	const u64 to = MIN(chains->model->now, chains->model->to);
	struct step **chain;

	if (!thread_is_real(thread))
		return NULL;
	chain = &sleeper_of(chains, thread)->chain;
	if (from < to) {
		extend(chains, chain, (struct step){ .end = from, .activity = ACTIVITY_UNKNOWN });
		extend(chains, chain,
		       (struct step){ .end = to, .thread = thread, .activity = ACTIVITY_RUNNING });
	}
	return step_get(*chain);
}

static const char *interned(const char *kind, const char *name)
{
	char text[96];

	snprintf(text, sizeof(text), "%s %s", kind, name);
	return g_intern_string(text);
}

static void find_origin(const struct chains *chains, struct origin *origin, struct thread *current,
			const struct event *event)
{
	const struct processor *processor = processor_of(chains, event->cpu);
	const struct origin *known = NULL;

	if (event_int_or(event, F_waker_tid, !is_interrupted(current))) {
		origin_set(origin, chain_now(chains, current),
			   thread_is_real(current) ? "wake-up" : "a thread that was not recorded",
			   false);
		return;
	}
	if (processor->disk.cause)
		known = &processor->disk;
	else if (!processor->hard && processor->receiving.cause)
		known = &processor->receiving;
	if (known)
		origin_set(origin, step_get(known->chain), known->cause, known->inferred);
	else
		origin_set(origin, NULL, processor->handler ?:
			   (processor->hard ? NULL : processor->softirq) ?: "interrupt", false);
}

static void woken(const struct chains *chains, const struct thread *thread)
{
	const struct model *model = chains->model;
	struct sleeper *sleeper = sleeper_of(chains, thread);
	struct origin origin = { 0 };

	origin_move(&origin, &sleeper->origin);
	/* It may not have gone to sleep yet, or a gap may hide when it did. */
	if (thread->place != PLACE_ASLEEP || model->now > model->to) {
		step_put(origin.chain);
		return;
	}
	if (origin.chain) {
		step_put(sleeper->chain);
		sleeper->chain = origin.chain;
	} else {
		extend(chains, &sleeper->chain,
		       (struct step){ .end = thread->since, .activity = ACTIVITY_UNKNOWN });
	}
	extend(chains, &sleeper->chain, (struct step){
		.end = model->now,
		.thread = thread,
		.activity = ACTIVITY_BLOCKED,
		.call = call_of(thread),
		.cause = origin.cause,
		.inferred = origin.inferred,
	});
}

static void wake_event(const struct chains *chains, struct thread *current,
		       const struct event *event)
{
	const struct thread *thread = thread_find(chains->model, event_int(event, F_tid));
	struct origin origin = { 0 };

	if (!thread)
		return;
	if (event->type != EV_sched_wakeup) {
		find_origin(chains, &origin, current, event);
		origin_move(&sleeper_of(chains, thread)->origin, &origin);
	}
	if (event->type != EV_sched_waking)
		woken(chains, thread);
}

static unsigned int request_hash(const void *key)
{
	return ((const struct request *)key)->sector * 31 + ((const struct request *)key)->device;
}

static gboolean request_equal(const void *a, const void *b)
{
	const struct request *x = a, *y = b;

	return x->sector == y->sector && x->device == y->device;
}

static void request_free(void *request)
{
	step_put(((struct request *)request)->chain);
	g_free(request);
}

static void disk_event(const struct chains *chains, struct thread *current,
		       const struct event *event)
{
	struct request key = { event_int(event, F_sector), event_int(event, F_dev), NULL };
	const struct request *request;
	char name[64];

	if (event->type == EV_block_rq_issue) {
		key.chain = is_interrupted(current) ? NULL : chain_now(chains, current);
		g_hash_table_add(chains->requests, g_memdup2(&key, sizeof(key)));
		return;
	}
	request = g_hash_table_lookup(chains->requests, &key);
	snprintf(name, sizeof(name), "%u:%u %s", major(key.device), minor(key.device),
		 event_label(event, F_op) ?: "request");
	/* That the next wake-ups are for this request is likely, and no event says so. */
	if (is_interrupted(current))
		origin_set(&processor_of(chains, event->cpu)->disk,
			   request ? step_get(request->chain) : NULL, interned("disk", name), true);
	g_hash_table_remove(chains->requests, &key);
}

static bool is_net_rx(const struct event *event)
{
	return !g_strcmp0(event_label(event, F_vec), "NET_RX");
}

/* A packet for this machine is received in a softirq that its sender asks for. */
static void net_rx_raised(const struct chains *chains, struct processor *processor,
			  struct thread *current)
{
	if (processor->receiving.cause && !processor->hard && processor->asked == ASKED_NOT) {
		/* Receiving one packet sends the next, such as an acknowledgement. */
		processor->asked = ASKED_BY_THREAD;
		origin_set(&processor->packet, step_get(processor->receiving.chain),
			   processor->receiving.cause, true);
	} else if (!is_interrupted(current) && thread_is_real(current) &&
		   (processor->asked == ASKED_NOT ||
		    (processor->asked == ASKED_BY_THREAD && processor->asker == current))) {
		processor->asked = ASKED_BY_THREAD;
		processor->asker = current;
		origin_set(&processor->packet, chain_now(chains, current), "local packet", true);
	} else if (processor->hard || !processor->receiving.cause) {
		processor->asked = ASKED_BY_OTHERS;
		origin_set(&processor->packet, NULL, NULL, false);
	}
}

static void interrupt_event(const struct chains *chains, struct processor *processor,
			    struct thread *current, const struct event *event)
{
	switch (event->type) {
	case EV_kernel_irq_entry:
	case EV_kernel_irq_exit:
		processor->hard = event->type == EV_kernel_irq_entry;
		break;
	case EV_irq_handler_entry:
		processor->handler = interned("irq", event_string(event, F_name));
		break;
	case EV_irq_handler_exit:
		processor->handler = NULL;
		break;
	case EV_softirq_raise:
		if (is_net_rx(event))
			net_rx_raised(chains, processor, current);
		return;
	case EV_softirq_entry:
		processor->softirq = interned("softirq", event_label(event, F_vec) ?: "?");
		if (!is_net_rx(event))
			break;
		processor->asked = ASKED_NOT;
		origin_move(&processor->receiving, &processor->packet);
		break;
	case EV_softirq_exit:
		processor->softirq = NULL;
		origin_set(&processor->receiving, NULL, NULL, false);
		break;
	default:
		return;
	}
	origin_set(&processor->disk, NULL, NULL, false);
}

static void forget_cpu(struct processor *processor, u64 now)
{
	origin_set(&processor->disk, NULL, NULL, false);
	origin_set(&processor->packet, NULL, NULL, false);
	origin_set(&processor->receiving, NULL, NULL, false);
	*processor = (struct processor){ .turn_began = now };
}

static void throttle_event(const struct chains *chains, const struct event *event)
{
	const struct thread *thread = thread_find(chains->model, event_int(event, F_tid));
	struct processor *processor =
		processor_of(chains, MIN((u64)event_int(event, F_target_cpu), MAX_CPUS));

	if (!thread)
		return;
	sleeper_of(chains, thread)->throttled = event->time;
	/* Its cgroup's other threads in that queue get no event. With cgroup v1, all are in "/". */
	if (processor->throttled_cgroup != thread->cgroup &&
	    strcmp(cgroup_path(chains->model, thread->cgroup) ?: "/", "/")) {
		processor->throttled_cgroup = thread->cgroup;
		processor->throttled = event->time;
	}
}

/* @thread is leaving its CPU. If it is throttled again, that event came just before. */
static void end_throttling(const struct chains *chains, struct processor *processor,
			   const struct thread *thread)
{
	if (!thread_is_real(thread))
		return;
	if (sleeper_of(chains, thread)->throttled < processor->turn_began)
		sleeper_of(chains, thread)->throttled = 0;
	if (processor->throttled_cgroup == thread->cgroup &&
	    processor->throttled < processor->turn_began) {
		processor->throttled_cgroup = 0;
		processor->throttled = 0;
	}
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	const struct chains *chains = data;
	struct processor *processor;

	if (!thread)
		return;
	processor = processor_of(chains, event->cpu);
	switch (event->type) {
	case EV_throttle_switch:
		end_throttling(chains, processor, thread);
		throttle_event(chains, event);
		break;
	case EV_throttle_wakeup:
		throttle_event(chains, event);
		break;
	case EV_sched_switch:
		end_throttling(chains, processor, thread);
		processor->turns[processor->nr_turns++ % TURNS_KEPT] =
			(struct turn){ thread, processor->turn_began, event->time };
		processor->turn_began = event->time;
		break;
	case EV_sched_waking:
	case EV_sched_wakeup:
	case EV_sched_wakeup_new:
		wake_event(chains, thread, event);
		break;
	case EV_block_rq_issue:
	case EV_block_rq_complete:
		/* LTTng encodes a device's number in another way. */
		if (!chains->model->trace->lttng)
			disk_event(chains, thread, event);
		break;
	case EV_GAP_END:
		forget_cpu(processor, event->time);
		g_hash_table_remove_all(chains->requests);
		break;
	default:
		interrupt_event(chains, processor, thread, event);
	}
}

void chains_limit_rivals(struct chains *chains, u64 turns)
{
	chains->turns_left = turns;
}

u64 chains_rivals_ended(const struct chains *chains)
{
	return chains->rivals_ended;
}

struct chains *chains_watch(struct model *model)
{
	static const struct observer observer = { .event = on_event, .span = on_span };
	struct chains *chains = g_new(struct chains, 1);

	*chains = (struct chains){
		.model = model,
		.turns_left = G_MAXUINT64,
		.sleepers = g_array_new(false, true, sizeof(struct sleeper)),
		.processors = g_ptr_array_new(),
		.requests = g_hash_table_new_full(request_hash, request_equal, request_free, NULL),
	};
	model_watch(model, &observer, chains);
	return chains;
}
