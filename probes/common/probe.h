/* SPDX-License-Identifier: GPL-2.0 */
/* From a tracepoint and a list of fields to an event. */
#ifndef _LTT_PROBE_H
#define _LTT_PROBE_H

#include "events.h"
#include "schema/labels.h"
#include "schema/record.h"
#include "schema/values.h"
#include "session/filter.h"
#include "session/lookup.h"
#include "task.h"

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

/* The flags that go with a scope of the lists in <trace/events/ltt/>. */
#define FLAGS_OF_LTT_SCOPE_CALL		LTT_EVENT_GATED
#define FLAGS_OF_LTT_SCOPE_TASK		0
#define FLAGS_OF_LTT_SCOPE_CPU		0
#define FLAGS_OF_LTT_SCOPE_ABOUT(task)	0
#define FLAGS_OF_LTT_SCOPE_ALL		0

/*
 * Define ltt_event_<event>, of the default set, on the tracepoint @tp. A plain
 * session gets a probe that as a rule calls nothing.
 *
 * Each of these turns interrupts off before it touches the stream or the filter.
 * The general one may thus run on another CPU than the one that called it.
 */
#define LTT_PROBE(event, tp, scope, description, proto, args, ...)	\
	__LTT_PROBE(event, tp, 0, scope, description, PARAMS(proto), PARAMS(args), __VA_ARGS__)

#define __LTT_PROBE(event, tp, event_flags, scope, description, proto, args, ...) \
	LTT_RECORD(event, PARAMS(proto), __VA_ARGS__)			\
									\
	static noinline void probe_general_##event(void *__data, proto)	\
	{								\
		struct ltt_stream *stream;				\
		bool filtered __maybe_unused;				\
									\
		guard(irqsave)();					\
		stream = ltt_this_stream(__data);			\
		filtered = stream->filter;				\
		if (scope)						\
			ltt_write(event, stream, args);			\
	}								\
									\
	static void probe_##event(void *__data, proto)			\
	{								\
		const bool filtered __maybe_unused = false;		\
		struct ltt_stream *stream;				\
		unsigned long __flags;					\
		bool __done;						\
									\
		local_irq_save(__flags);				\
		stream = ltt_this_stream(__data);			\
		__done = !(scope) || ltt_try_write(event, stream, LTT_FAST, args); \
		local_irq_restore(__flags);				\
		if (unlikely(!__done))					\
			probe_general_##event(__data, args);		\
	}								\
									\
	static __maybe_unused void probe_gated_##event(void *__data, proto) \
	{								\
		if (!ltt_gate_is_shut(__data))				\
			probe_general_##event(__data, args);		\
	}								\
									\
	LTT_DEFINE_EVENT(event, LTT_EVENT_DEFAULT | (event_flags), description, \
			 .tracepoint_name = #tp,			\
			 .probe = ltt_probe_for(tp, probe_general_##event), \
			 .variants[LTT_FOR_PLAIN] = ltt_probe_for(tp, probe_##event), \
			 .variants[LTT_FOR_FILTER] =			\
				(event_flags) & LTT_EVENT_GATED ? probe_gated_##event : NULL);

#endif /* _LTT_PROBE_H */
