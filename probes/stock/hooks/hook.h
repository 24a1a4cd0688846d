/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hook: code of ours that runs at a place in an unpatched kernel.
 *
 *	entry hook	on a function, through ftrace; about 60 instructions
 *	return hook	on a function and its return, through a kretprobe; about 450
 *	tap		a probe on one of the kernel's tracepoints
 *
 * Entry and return hooks run without preemption, and must not sleep.
 */
#ifndef _LTT_STOCK_HOOK_H
#define _LTT_STOCK_HOOK_H

#include "session/lookup.h"

/* A handler gets the function's first six arguments, and then its return address. */
#define LTT_HOOK_CALLER		6
#define LTT_HOOK_ARGS		7

/* A syscall has a function for the native ABI, and may have one for 32-bit tasks. */
#define LTT_HOOK_PLACES		2

/* The functions are sys_NAME, and the handler gets the syscall's arguments. */
#define LTT_HOOK_SYSCALL	BIT(0)
/* Its sites can do without it: they then count a loss, or have less to say. */
#define LTT_HOOK_OPTIONAL	BIT(1)
/* It stands in for the hook before it, on kernels where that one is not usable. */
#define LTT_HOOK_FALLBACK	BIT(2)
/* Other hooks rely on it, so it is armed before them and disarmed after. */
#define LTT_HOOK_BASE		BIT(3)

/* A list of them ends with one that has no name. */
struct ltt_hook {
	/* A function may have had several names. They are tried in turn. */
	const char *names[2];
	/*
	 * The function's leading parameters, with commas, to be checked against the
	 * kernel's BTF: "int" for any integer, "*" for any pointer, or the structure
	 * pointed to.
	 */
	const char *parameters;
	/* A function that must reach this one, which shows that it was not inlined. */
	const char *via;
	u64 sites;			/* that need it */
	u32 flags;

	void (*entry)(const unsigned long *args);
	/* These two make it a return hook. The others run only if @wants agrees. */
	bool (*wants)(const unsigned long *args);
	void (*leave)(const unsigned long *args, long ret);
	/* This makes it a tap. */
	void *probe;

	/* What follows is filled in when the module loads, or the hook is armed. */
	bool usable, armed;
	unsigned int generation;	/* how often it has been armed */
	unsigned long places[LTT_HOOK_PLACES];
	struct tracepoint *tracepoint;
	struct ltt_return *armed_return;
};

/* A wants() for a return hook that follows every call. */
static inline bool ltt_hook_always(const unsigned long *args)
{
	return true;
}

#define LTT_TAP(tp, function, needed_by, ...)				\
	{ { #tp }, .sites = (needed_by), .probe = ltt_probe_for(tp, function), __VA_ARGS__ }

#define LTT_SYSCALL_HOOK(name, function, needed_by)			\
	{ { name }, .sites = (needed_by), .flags = LTT_HOOK_SYSCALL, .entry = (function) }

/* @lists ends with NULL. */
#define for_each_hook(hook, lists)					\
	for (struct ltt_hook *const *__list = (lists), *__next = *__list; \
	     ((hook) = ltt_hook_from(&__list, __next)); __next = (hook) + 1)

/* @hook, or at the end of its list the first of the next one. No list is empty. */
static inline struct ltt_hook *ltt_hook_from(struct ltt_hook *const **list, struct ltt_hook *hook)
{
	return hook->names[0] ? hook : *++*list;
}

#endif /* _LTT_STOCK_HOOK_H */
