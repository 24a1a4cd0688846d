// SPDX-License-Identifier: GPL-2.0
/* From ltt's lists of events to LTTng's probes and descriptions. */
#include <linux/module.h>
#include <lttng/tracer.h>
#include <lttng/tracepoint-event.h>
#include <trace/events/net.h>

#include "bridge.h"
#include "schema/values.h"

#undef LTT_EVENT_FN
#define LTT_EVENT_FN(name, reg, unreg, proto, args, ...)		\
	LTT_PROBE(name, name, LTT_SCOPE_ALL, "", PARAMS(proto), PARAMS(args), __VA_ARGS__)

#define LTT_PROBE(name, tp, scope, description, proto, args, ...)	\
	LTTNG_TRACEPOINT_EVENT_MAP(tp, name, PARAMS(proto), PARAMS(args), \
				   TP_FIELDS(LTT_EACH(bridge, __VA_ARGS__)))

/* The macro that @choice names, if it expands to a CHOOSE(); else @other. */
#define CHOOSE(macro)			PARAMS(~, macro)
#define CHOSEN(choice, other)		__take_second_arg(choice, other, ~)
#define APPLY(macro, ...)		macro(__VA_ARGS__)

/*
 * A number takes the form that a FIELD_ macro gives its name, or else one for
 * its labels. If those are NULL they begin with a bracket, and so call UNLABELLED.
 */
#define ltt_bridge_number(name, value, type, base, labels)		\
	APPLY(CHOSEN(FIELD_##name, CHOSEN(UNLABELLED labels, labelled)), \
	      name, value, type, base, labels)

#define UNLABELLED(...)			CHOOSE(unlabelled)
#define FIELD_abi			CHOOSE(labelled_abi)
#define FIELD_syscall_id		CHOOSE(labelled_syscall)

#define unlabelled(name, value, type, base, labels)			\
	_ctf_integer_ext(type, name, value, __BYTE_ORDER, base, 0, 0)
#define labelled(name, value, type, base, labels)			\
	ctf_enum(labels, type, name, value)
#define labelled_abi(name, value, type, ...)				\
	ctf_enum(ltt_abis, type, name, value)
#define labelled_syscall(name, value, ...)				\
	ctf_enum(ltt_syscalls, s64, name,				\
		 ltt_bridge_syscall(ltt_syscall_abi(current, value), value))

#define ltt_bridge_text(name, value, size)	ctf_string(name, as_pointer(value))

/* LTTng has no sequence of strings, but has one of structures. */
#define ltt_bridge_argv(name, value)					\
	PARAMS(ctf_integer(u8, name##_truncated, !(value)->whole)	\
	       ctf_integer(u32, name##_length, (value)->count)		\
	       ctf_custom_field(ctf_custom_type(ARGV_TYPE), name, ARGV_CODE(value)))

#define ARGV_CODE(args)							\
	ctf_custom_code(ctf_array_type(char, (args)->strings, (args)->size))

#define ARGV_TYPE							\
	lttng_kernel_static_type_sequence(NULL,				\
		lttng_kernel_static_type_struct(1, argv_element, 0), 0, none)

static const struct lttng_kernel_event_field *const argv_element[] = {
	lttng_kernel_static_event_field("arg", lttng_kernel_static_type_string(UTF8, 0), 0, 1),
};

/* LTTng tests a string for NULL, at which the compiler warns if it is an array. */
static __always_inline const char *as_pointer(const char *text)
{
	return text;
}

/* LTTng's net.h insists on this name. The providers are made in providers.c. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM		net
#define TP_MODULE_NOINIT

#include "lists.h"

#define TRACE_INCLUDE_PATH	lttng
#define TRACE_INCLUDE_FILE	lists
#define LTTNG_PACKAGE_BUILD
#define CREATE_TRACE_POINTS
#include <lttng/define_trace.h>

const struct lttng_kernel_event_desc *const *const ltt_bridge_events = __provider_event_desc___net;
const unsigned int ltt_bridge_nr_events = ARRAY_SIZE(__provider_event_desc___net);
