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

/*
 * Define ltt_event_<event>, of the default set, on the tracepoint @tp. A session
 * without a filter gets a probe that as a rule calls nothing.
 *
 * Each of these turns interrupts off before it touches the stream or the filter.
 * The slow one may thus run on another CPU than the fast one that called it.
 */
#define LTT_PROBE(event, tp, scope, description, proto, args, ...)	\
	LTT_RECORD(event, PARAMS(proto), __VA_ARGS__)			\
									\
	static noinline void probe_slow_##event(void *__data, proto)	\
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
		__done = !(scope) || ltt_try_write(event, stream, args); \
		local_irq_restore(__flags);				\
		if (unlikely(!__done))					\
			probe_slow_##event(__data, args);		\
	}								\
									\
	LTT_DEFINE_EVENT(event, LTT_EVENT_DEFAULT, description,		\
			 .tracepoint_name = #tp,			\
			 .probe = ltt_probe_for(tp, probe_##event),	\
			 .filtered_probe = ltt_probe_for(tp, probe_slow_##event));

#endif /* _LTT_PROBE_H */
