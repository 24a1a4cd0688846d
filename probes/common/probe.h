/* SPDX-License-Identifier: GPL-2.0 */
/* From a tracepoint and a list of fields to an event. */
#ifndef _LTT_PROBE_H
#define _LTT_PROBE_H

#include "filter.h"
#include "record.h"
#include "task.h"
#include "values.h"

/*
 * An event's scope says when the session of @stream, @filtered or not, wants it:
 *
 * CALL		part of a syscall, and kept or dropped with it
 * TASK		the current thread's own doing
 * CPU		happens on the current thread's time; the consumer's too
 * ABOUT	concerns the given task, whoever is running
 * EITHER	concerns the given task and the current one
 * ALL		no filter applies
 */
#define LTT_SCOPE_CALL		(ltt_not_consumer(stream) &&		\
				 (!filtered || ltt_filter_call(stream)))
#define LTT_SCOPE_TASK		(ltt_not_consumer(stream) && LTT_SCOPE_CPU)
#define LTT_SCOPE_CPU		(!filtered || ltt_filter_task(stream))
#define LTT_SCOPE_ABOUT(task)	(!filtered || ltt_filter_passes(stream->filter, task))
#define LTT_SCOPE_EITHER(task)	(LTT_SCOPE_ABOUT(task) ||		\
				 (in_task() && ltt_filter_task(stream)))
#define LTT_SCOPE_ALL		true

/* Writing out a trace must not make more of it. */
static __always_inline bool ltt_not_consumer(const struct ltt_stream *stream)
{
	return likely(current->tgid != stream->consumer);
}

/*
 * Define ltt_event_<event>, of the default set, on the tracepoint @tp. A session
 * without a filter gets a probe that as a rule calls nothing.
 */
#define LTT_PROBE(event, tp, scope, description, proto, args, ...)	\
	LTT_RECORD(event, PARAMS(proto), __VA_ARGS__)			\
									\
	static noinline void write_##event(struct ltt_stream *stream, proto) \
	{								\
		ltt_write(event, stream, args);				\
	}								\
									\
	static void probe_##event(void *__data, proto)			\
	{								\
		struct ltt_stream *stream = ltt_this_stream(__data);	\
		const bool filtered __maybe_unused = false;		\
		unsigned long __flags;					\
		bool __written;						\
									\
		if (!(scope))						\
			return;						\
		local_irq_save(__flags);				\
		__written = ltt_try_write(event, stream, args);		\
		local_irq_restore(__flags);				\
		if (unlikely(!__written))				\
			write_##event(stream, args);			\
	}								\
									\
	static void probe_filtered_##event(void *__data, proto)		\
	{								\
		struct ltt_stream *stream = ltt_this_stream(__data);	\
		const bool filtered __maybe_unused = true;		\
									\
		if (scope)						\
			write_##event(stream, args);			\
	}								\
									\
	LTT_DEFINE_EVENT(event, LTT_EVENT_DEFAULT, description,		\
			 .tracepoint_name = #tp,			\
			 .probe = ltt_probe_for(tp, probe_##event),	\
			 .filtered_probe = ltt_probe_for(tp, probe_filtered_##event));

extern const struct ltt_label ltt_families[];
extern const struct ltt_label ltt_task_states[];

/* Each ends with NULL. */
extern struct ltt_event *const ltt_block_events[];
extern struct ltt_event *const ltt_cgroup_events[];
extern struct ltt_event *const ltt_irq_events[];
extern struct ltt_event *const ltt_net_events[];
extern struct ltt_event *const ltt_sched_events[];
extern struct ltt_event *const ltt_signal_events[];
extern struct ltt_event *const ltt_site_events[];
extern struct ltt_event *const ltt_statedump_events[];
extern struct ltt_event *const ltt_syscall_events[];

int ltt_statedump(struct ltt_dump *dump);

#endif /* _LTT_PROBE_H */
