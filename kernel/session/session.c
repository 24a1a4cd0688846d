// SPDX-License-Identifier: GPL-2.0
/*
 * Sessions. Each registers its own probes, so a lone session is reached by a
 * direct call, and stopping one cannot disturb another.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "buffer/crash.h"
#include "filter.h"
#include "schema/metadata.h"
#include "schema/prototypes.h"
#include "session.h"
#include "source.h"
#include "statedump/dump.h"

#define SESSION_FLAGS	(LTT_SESSION_FLIGHT | LTT_SESSION_NO_ARGV | LTT_SESSION_FOLLOW)
#define CONTEXT_FLAGS	(LTT_CONTEXT_TID | LTT_CONTEXT_PID | LTT_CONTEXT_COMM | \
			 LTT_CONTEXT_UID | LTT_CONTEXT_CGROUP)

static DEFINE_MUTEX(sessions_lock);
static unsigned int nr_sessions;
static u64 memory_used;

static u64 memory_limit(void)
{
	return ((u64)totalram_pages() << PAGE_SHIFT) / LTT_MEMORY_SHARE;
}

/* Relay takes its pages one by one, and would sooner wake the OOM killer than fail. */
static int memory_charge(struct ltt_session *session, u64 bytes)
{
	guard(mutex)(&sessions_lock);
	if (memory_used + bytes > memory_limit())
		return -E2BIG;
	if (bytes >> PAGE_SHIFT > si_mem_available())
		return -ENOMEM;
	memory_used += bytes;
	session->memory += bytes;
	return 0;
}

static void memory_refund(struct ltt_session *session, u64 bytes)
{
	guard(mutex)(&sessions_lock);
	memory_used -= bytes;
	session->memory -= bytes;
}

void ltt_sessions_describe(struct ltt_info *info)
{
	guard(mutex)(&sessions_lock);
	info->nr_sessions = nr_sessions;
	if (nr_sessions && !ltt_clock_usable())
		info->flags |= LTT_INFO_SLOW_CLOCK;
	info->memory_limit = memory_limit();
	info->memory_used = memory_used;
}

static void *probe_of(const struct ltt_session *session, const struct ltt_event *event)
{
	return event->variants[session->variant] ?: event->probe;
}

/* Events of one tracepoint come in the catalog's order. */
static int probe_priority(const struct ltt_session *session, const struct ltt_event *event)
{
	const bool gated = session->filter && event->flags & LTT_EVENT_GATED;

	return (gated ? LTT_GATED_PRIO : 0) - (int)event->index;
}

/* See ltt_this_stream(). */
static void *probe_data(const struct ltt_session *session)
{
	return (void *)(__force unsigned long)session->channel.streams;
}

/* The source has missed an event, which is a loss if this session wanted it. */
static void count_miss(void *data, u64 missed)
{
	struct ltt_session *session = data;
	struct ltt_stream *stream;
	unsigned int i;

	guard(irqsave)();
	stream = ltt_this_stream(probe_data(session));
	if (current->tgid == stream->consumer || (stream->filter && !ltt_filter_task(stream)))
		return;
	for_each_set_bit(i, session->attached, ltt_catalog.count) {
		if (ltt_source_missed(missed, ltt_catalog.events[i]->tracepoint)) {
			ltt_stream_miss(stream);
			return;
		}
	}
}

static int watch_misses(struct ltt_session *session)
{
	u32 why;
	struct tracepoint *misses = ltt_source_find(LTT_SOURCE_MISS, &why);
	int err = misses ? tracepoint_probe_register_prio(misses, count_miss, session, 0) : 0;

	if (!err)
		session->misses = misses;
	return err;
}

static void set_bundled(struct ltt_session *session, u32 members)
{
	struct ltt_stream *stream;
	unsigned int cpu;

	session->bundled = members;
	for_each_stream(stream, &session->channel, cpu)
		WRITE_ONCE(stream->omitted, ~members);
}

static void set_gates(struct ltt_session *session, u8 away)
{
	struct ltt_stream *stream;
	unsigned int cpu;

	for_each_stream(stream, &session->channel, cpu)
		WRITE_ONCE(stream->gate.away, away);
}

static void probe_detach(struct ltt_session *session, const struct ltt_event *event)
{
	void *probe = probe_of(session, event);

	if (event->flags & LTT_EVENT_ENTRY)
		set_gates(session, LTT_THREAD_NEVER);
	if (session->bundled & event->member) {
		set_bundled(session, session->bundled & ~event->member);
		if (session->bundled & event->bundle->members)
			return;
		probe = event->bundle->probes[session->variant];
	}
	tracepoint_probe_unregister(event->tracepoint, probe, probe_data(session));
}

/* Detach all probes but those of @events. */
static void probes_keep(struct ltt_session *session, const unsigned long *events)
{
	int i;

	for_each_set_bit(i, session->attached, LTT_EVENTS_MAX) {
		if (test_bit(i, events))
			continue;
		probe_detach(session, ltt_catalog.events[i]);
		__clear_bit(i, session->attached);
	}
	ltt_source_update();
}

/* Once a session runs, a change of probes would lose or repeat an event. */
static bool takes_bundle(const struct ltt_session *session, const struct ltt_bundle *bundle)
{
	u32 missing = bundle->members;
	int i;

	for_each_set_bit(i, session->enabled, ltt_catalog.count)
		missing &= ~ltt_catalog.events[i]->member;
	return !missing && !session->running;
}

static int probe_attach(struct ltt_session *session, const struct ltt_event *event)
{
	const struct ltt_bundle *bundle = event->bundle;
	const bool joins = bundle && session->bundled & bundle->members;
	const bool founds = bundle && !joins && takes_bundle(session, bundle);
	void *probe = founds ? bundle->probes[session->variant] : probe_of(session, event);
	int err = 0;

	if (!joins)
		err = tracepoint_probe_register_prio(event->tracepoint, probe, probe_data(session),
						     probe_priority(session, event));
	if (!err && event->flags & LTT_EVENT_ENTRY)
		set_gates(session, LTT_THREAD_AWAY);
	if (!err && (joins || founds))
		set_bundled(session, session->bundled | event->member);
	return err;
}

/* If it fails, some of them may be left attached. */
static int probes_add(struct ltt_session *session, const unsigned long *events)
{
	int i, err;

	for_each_set_bit(i, events, LTT_EVENTS_MAX) {
		if (!ltt_catalog.events[i]->tracepoint || test_bit(i, session->attached))
			continue;
		err = probe_attach(session, ltt_catalog.events[i]);
		if (err)
			return err;
		__set_bit(i, session->attached);
	}
	return ltt_source_update();
}

static void probes_clear(struct ltt_session *session)
{
	DECLARE_BITMAP(none, LTT_EVENTS_MAX) = { };

	probes_keep(session, none);
	if (session->misses)
		tracepoint_probe_unregister(session->misses, count_miss, session);
	session->misses = NULL;
	tracepoint_synchronize_unregister();
}

static int metadata_renew(struct ltt_session *session)
{
	const struct ltt_trace_facts facts = {
		.config = &session->config,
		.uuid = &session->channel.uuid,
		.events = session->throughout,
		.epoch_offset = session->epoch_offset,
		.boot_began = session->boot_began,
		.consumer = session->consumer,
		.profile_hz = session->stacks.sampler.hz,
		.syscall_bias = session->syscall_bias,
		.filter_tasks = session->filter && session->filter->by_task,
		.filter_syscalls = session->filter && session->filter->by_syscall,
	};
	LIST_HEAD(index);
	size_t size;
	char *text;
	int err;

	text = ltt_metadata_write(&facts, &size);
	if (!text)
		return -ENOMEM;
	if (session->channel.flight) {
		err = ltt_crash_publish_metadata(&index, &session->channel.uuid, text, size);
		if (err) {
			vfree(text);
			return err;
		}
	}
	ltt_crash_withdraw(&session->crash_index);
	list_splice(&index, &session->crash_index);
	vfree(session->metadata);
	session->metadata = text;
	session->metadata_size = size;
	return 0;
}

/* After each change to session->throughout. */
static void announce_switches(struct ltt_session *session)
{
	struct ltt_stream *stream;
	bool switches = false;
	unsigned int i;

	for_each_set_bit(i, session->throughout, ltt_catalog.count)
		switches |= !!(ltt_catalog.events[i]->flags & LTT_EVENT_SWITCH);
	for_each_stream(stream, &session->channel, i)
		stream->has_switches = switches;
}

static void set_consumer(struct ltt_session *session, pid_t tgid)
{
	struct ltt_stream *stream;
	unsigned int cpu;

	session->consumer = tgid;
	for_each_stream(stream, &session->channel, cpu)
		WRITE_ONCE(stream->consumer, tgid);
	/* A session from boot is older than the setting of the wall clock. */
	session->epoch_offset = ktime_to_ns(ktime_mono_to_real(0));
}

/* For a session that has started, and so has metadata that names its consumer. */
int ltt_session_hand_over(struct ltt_session *session, pid_t consumer)
{
	pid_t before = session->consumer;
	int err;

	set_consumer(session, consumer);
	err = metadata_renew(session);
	if (err)
		set_consumer(session, before);
	return err;
}

static int add_filter_rule(struct ltt_session *session, const struct ltt_rule *rule)
{
	struct ltt_filter *filter;
	int err;

	if (session->filter)
		return ltt_filter_add(session->filter, rule);

	err = memory_charge(session, LTT_FILTER_MEMORY);
	if (err)
		return err;
	filter = ltt_filter_create(session->config.flags & LTT_SESSION_FOLLOW);
	err = filter ? ltt_filter_add(filter, rule) : -ENOMEM;
	if (err) {
		ltt_filter_destroy(filter);
		memory_refund(session, LTT_FILTER_MEMORY);
		return err;
	}
	session->filter = filter;
	return 0;
}

static int add_trigger_rule(struct ltt_session *session, const struct ltt_rule *rule)
{
	u64 bytes = ltt_triggers_need(&session->triggers, rule);
	int err;

	if (!session->channel.flight)
		return -EINVAL;
	err = memory_charge(session, bytes);
	if (err)
		return err;
	err = ltt_triggers_add(&session->triggers, rule);
	if (err)
		memory_refund(session, bytes);
	return err;
}

static int add_stack_rule(struct ltt_session *session, const struct ltt_rule *rule)
{
	u64 bytes = ltt_stacks_need(&session->stacks, rule);
	int err = memory_charge(session, bytes);

	if (err)
		return err;
	err = ltt_stacks_add(&session->stacks, rule);
	if (err)
		memory_refund(session, bytes);
	return err;
}

int ltt_session_add_rule(struct ltt_session *session, const struct ltt_rule *rule)
{
	if (rule->reserved)
		return -EINVAL;
	if (session->metadata)
		return -EBUSY;

	switch (rule->type) {
	case LTT_RULE_PID:
	case LTT_RULE_UID:
	case LTT_RULE_CGROUP:
	case LTT_RULE_SYSCALL:
		return add_filter_rule(session, rule);
	case LTT_RULE_SLOW:
	case LTT_RULE_SLOW_SYSCALL:
	case LTT_RULE_KILLED:
	case LTT_RULE_LOOP:
	case LTT_RULE_LOOP_SYSCALL:
		return add_trigger_rule(session, rule);
	case LTT_RULE_PROFILE ... LTT_RULE_STACK_DEPTH:
		return add_stack_rule(session, rule);
	case LTT_RULE_SYSCALL_BIAS:
		if (rule->value > LTT_SYSCALL_BIAS_MAX)
			return -EINVAL;
		session->syscall_bias = rule->value;
		return 0;
	default:
		return -EINVAL;
	}
}

int ltt_session_set_events(struct ltt_session *session, const unsigned long *asked)
{
	DECLARE_BITMAP(events, LTT_EVENTS_MAX) = { };
	int i, err;

	if (find_next_bit(asked, LTT_EVENTS_MAX, ltt_catalog.count) < LTT_EVENTS_MAX)
		return -EINVAL;
	for_each_set_bit(i, asked, ltt_catalog.count)
		if (!(ltt_catalog.events[i]->flags & LTT_EVENT_UNAVAILABLE))
			__set_bit(i, events);

	if (session->metadata) {
		/* First, so that the trace never claims an event that it may lack. */
		bitmap_and(session->throughout, session->throughout, events, LTT_EVENTS_MAX);
		announce_switches(session);
		err = metadata_renew(session);
		if (err)
			return err;
	}
	if (session->running) {
		/* Only adding can fail, so it comes first and is easily undone. */
		err = probes_add(session, events);
		probes_keep(session, err ? session->enabled : events);
		if (err)
			return err;
	}
	bitmap_copy(session->enabled, events, LTT_EVENTS_MAX);
	ltt_stacks_select(&session->stacks, events);
	if (session->filter)
		ltt_filter_select(session->filter, events);
	return 0;
}

/* Freeze the rules, and describe the trace. */
static int session_settle(struct ltt_session *session)
{
	struct ltt_stream *stream;
	unsigned int cpu;

	for_each_stream(stream, &session->channel, cpu) {
		stream->filter = session->filter;
		stream->gate.threads = session->filter ? session->filter->threads : NULL;
	}
	set_gates(session, LTT_THREAD_NEVER);
	ltt_prototypes_load();
	bitmap_copy(session->throughout, session->enabled, LTT_EVENTS_MAX);
	ltt_stacks_trim(&session->stacks, session->throughout);
	announce_switches(session);
	return metadata_renew(session);
}

static enum ltt_variant variant_of(const struct ltt_session *session)
{
	/* A session from boot starts before the kernel has found its best clock. */
	if (!ltt_clock_usable() && system_state == SYSTEM_RUNNING)
		return LTT_FOR_ANY_CLOCK;
	if (!ltt_clock_usable() || ltt_clock_is_shared())
		return LTT_FOR_FLEXIBLE;
	if (session->config.context)
		return session->filter ? LTT_FOR_FLEXIBLE : LTT_FOR_CONTEXT;
	return session->filter ? LTT_FOR_FILTER : LTT_FOR_PLAIN;
}

/* While no probe is attached. */
static void choose_variant(struct ltt_session *session)
{
	struct ltt_stream *stream;
	unsigned int cpu;

	session->variant = variant_of(session);
	for_each_stream(stream, &session->channel, cpu) {
		stream->fast_only = session->variant < LTT_FOR_FLEXIBLE;
		if (stream->fast_only && stream->line.version)
			stream->line = LTT_CLOCK_NO_LINE;
	}
}

/* The first packet names the running thread, if the filter lets it. */
static void meet_current_thread(struct ltt_stream *stream)
{
	if (stream->filter)
		ltt_filter_switch_in(stream->filter, current);
}

/*
 * Probes attach one by one, and write nothing until the streams are on. So a
 * packet never covers a time in which only some of its events were enabled.
 */
int ltt_session_start(struct ltt_session *session)
{
	int err;

	if (session->running)
		return -EALREADY;
	if (!session->metadata) {
		err = session_settle(session);
		if (err)
			return err;
	}
	choose_variant(session);
	if (session->filter) {
		ltt_filter_select(session->filter, session->enabled);
		err = ltt_filter_start(session->filter);
		if (err)
			return err;
	}
	err = ltt_triggers_start(&session->triggers);
	if (err)
		goto err_clear;
	err = ltt_stacks_start(&session->stacks);
	if (err)
		goto err_triggers;
	err = watch_misses(session) ?: probes_add(session, session->enabled);
	if (err)
		goto err_stacks;
	ltt_channel_start(&session->channel, meet_current_thread);
	session->running = true;
	return 0;

err_stacks:
	ltt_stacks_stop(&session->stacks);
err_triggers:
	ltt_triggers_stop(&session->triggers);
err_clear:
	probes_clear(session);
	return err;
}

int ltt_session_stop(struct ltt_session *session)
{
	if (!session->running)
		return -EALREADY;
	session->running = false;
	ltt_channel_stop(&session->channel);
	ltt_stacks_stop(&session->stacks);
	ltt_triggers_stop(&session->triggers);
	probes_clear(session);
	return 0;
}

long ltt_session_dump(struct ltt_session *session, struct file *file)
{
	DECLARE_BITMAP(events, LTT_EVENTS_MAX);

	scoped_guard(mutex, &session->lock) {
		if (!session->metadata)
			return -ENODATA;
		bitmap_copy(events, session->enabled, LTT_EVENTS_MAX);
	}
	return ltt_dump_to_file(file, events, session->config.context, session->filter,
				session->stacks.symbols);
}

static bool config_valid(const struct ltt_config *config)
{
	return memchr(config->name, '\0', sizeof(config->name)) &&
	       config->subbuf_size >= LTT_SUBBUF_SIZE_MIN &&
	       config->subbuf_size <= LTT_SUBBUF_SIZE_MAX &&
	       IS_ALIGNED(config->subbuf_size, 4096) &&
	       config->nr_subbufs >= LTT_SUBBUFS_MIN &&
	       config->nr_subbufs <= LTT_SUBBUFS_MAX &&
	       !(config->flags & ~SESSION_FLAGS) && !(config->context & ~CONTEXT_FLAGS) &&
	       !memchr_inv(config->reserved, 0, sizeof(config->reserved));
}

struct ltt_session *ltt_session_create(const struct ltt_config *config, pid_t consumer)
{
	u64 per_cpu = (u64)config->subbuf_size * config->nr_subbufs;
	struct ltt_session *session;
	int err;

	if (!config_valid(config))
		return ERR_PTR(-EINVAL);
	if (per_cpu > UINT_MAX)		/* relay's own limit */
		return ERR_PTR(-E2BIG);

	session = kzalloc(sizeof(*session), GFP_KERNEL);
	if (!session)
		return ERR_PTR(-ENOMEM);
	session->config = *config;
	session->triggers.channel = &session->channel;
	session->stacks.channel = &session->channel;
	mutex_init(&session->lock);
	INIT_LIST_HEAD(&session->crash_index);

	err = memory_charge(session, per_cpu * num_present_cpus());
	if (err)
		goto err_free;
	err = ltt_channel_create(&session->channel, config);
	if (err)
		goto err_refund;
	set_consumer(session, consumer);

	scoped_guard(mutex, &sessions_lock) {
		if (!nr_sessions++)
			ltt_clock_start();
	}
	return session;

err_refund:
	memory_refund(session, session->memory);
err_free:
	kfree(session);
	return ERR_PTR(err);
}

void ltt_session_destroy(struct ltt_session *session)
{
	ltt_session_stop(session);
	/* First, as a CPU that comes or goes consults the filter. */
	ltt_channel_destroy(&session->channel);
	ltt_filter_destroy(session->filter);
	ltt_triggers_destroy(&session->triggers);
	ltt_stacks_destroy(&session->stacks);
	ltt_crash_withdraw(&session->crash_index);
	vfree(session->metadata);
	memory_refund(session, session->memory);
	mutex_destroy(&session->lock);
	kfree(session);

	guard(mutex)(&sessions_lock);
	if (!--nr_sessions)
		ltt_clock_stop();
}
