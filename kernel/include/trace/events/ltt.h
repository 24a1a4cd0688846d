/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ltt's tracepoints. Each is declared once, in a list under ltt/, as
 *
 *	LTT_EVENT(name, scope, description, TP_PROTO(...), TP_ARGS(...), field, ...)
 *
 * with the fields of <trace/ltt_fields.h>. Here that becomes a TRACE_EVENT; in
 * the tracer, a serializer and its CTF metadata.
 *
 * No argument may be a null or error pointer. BPF programs attach to these too,
 * and the verifier lets them follow a tracepoint's pointers without a check.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ltt

#if !defined(_TRACE_LTT_H) || defined(TRACE_HEADER_MULTI_READ)

#include <linux/tracepoint.h>
#include <trace/ltt_fields.h>

#ifndef _TRACE_LTT_H
#define _TRACE_LTT_H

struct file;
struct kstat;
struct ltt_address;
struct ltt_argv;
struct ltt_endpoints;
struct ltt_mapping;
struct ltt_mount;
struct ltt_place;
struct open_how;
struct pt_regs;
struct task_struct;

int ltt_flag_get(void);
void ltt_flag_put(void);

/* A module for a kernel without these tracepoints defines them itself. */
#if defined(CONFIG_LTT_TRACEPOINTS) || defined(LTT_OWN_TRACEPOINTS)

#define LTT_EVENT_FN(name, reg, unreg, proto, args, ...)		\
	TRACE_EVENT_FN(name, PARAMS(proto), PARAMS(args),		\
		TP_STRUCT__entry(LTT_EACH(ftrace_field, __VA_ARGS__)),	\
		TP_fast_assign(LTT_EACH(ftrace_assign, __VA_ARGS__)),	\
		LTT_PRINTK(LTT_JOIN(ftrace_format, LTT_BLANK, __VA_ARGS__), \
			   LTT_JOIN(ftrace_value, LTT_COMMA, __VA_ARGS__)), \
		reg, unreg);

#else

#define LTT_EVENT_FN(name, reg, unreg, proto, args, ...)		\
	static __always_inline void trace_##name(proto) { }		\
	static __always_inline bool trace_##name##_enabled(void)	\
	{								\
		return false;						\
	}

#endif

#define LTT_EVENT(name, scope, description, proto, args, ...)		\
	LTT_EVENT_FN(name, NULL, NULL, PARAMS(proto), PARAMS(args), __VA_ARGS__)

#endif /* _TRACE_LTT_H */

#include <trace/events/ltt/syscall.h>
#include <trace/events/ltt/all.h>

#endif /* !_TRACE_LTT_H || TRACE_HEADER_MULTI_READ */

#ifdef CONFIG_LTT_TRACEPOINTS
#include <trace/define_trace.h>
#endif
