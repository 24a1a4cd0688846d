// SPDX-License-Identifier: GPL-2.0
/* How lttng-modules, from 2.0 on, spells what ltt records. */
#include <fnmatch.h>

#include "lttng.h"

static const char *after(const char *name, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(name, prefix, length) ? NULL : name + length;
}

static const char *without_compat(const char *name)
{
	return g_str_has_prefix(name, "compat_") ? name + strlen("compat_") : name;
}

/* EV_OTHER if it has no meaning here. */
enum event_type lttng_event_type(const char *name, bool syscalls)
{
	static const struct {
		const char *pattern;
		enum event_type type;
	} types[] = {
		{ "syscall_entry_*", EV_kernel_arch_syscall_entry },
		{ "sys_*", EV_kernel_arch_syscall_entry },
		{ "syscall_exit_*", EV_kernel_arch_syscall_exit },
		{ "exit_syscall", EV_kernel_arch_syscall_exit },
		{ "lttng_statedump_start", EV_statedump_start },
		{ "lttng_statedump_process_state", EV_statedump_thread },
		{ "lttng_statedump_file_descriptor", EV_statedump_fd },
		{ "lttng_statedump_end", EV_statedump_end },
		/* The timer and IPIs, which have no handler events. */
		{ "x86_irq_vectors_*_entry", EV_irq_handler_entry },
		{ "x86_irq_vectors_*_exit", EV_irq_handler_exit },
		{ "irq_softirq_raise", EV_softirq_raise },
		{ "irq_softirq_entry", EV_softirq_entry },
		{ "irq_softirq_exit", EV_softirq_exit },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (!fnmatch(types[i].pattern, without_compat(name), 0) &&
		    (syscalls || types[i].type > EV_kernel_arch_syscall_exit))
			return types[i].type;
	return event_type_find(name);
}

/* For a number that ltt records as an enumeration; else NULL. */
GArray *lttng_labels(const char *field)
{
	static const char *const softirqs[] = {
		"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED",
		"HRTIMER", "RCU",
	};
	GArray *labels = strcmp(field, "vec") ? NULL : g_array_new(false, false, sizeof(struct label));

	for (int i = 0; labels && i < (int)G_N_ELEMENTS(softirqs); i++)
		g_array_append_vals(labels, &(struct label){ i, i, softirqs[i] }, 1);
	return labels;
}

const char *lttng_field_name(enum event_type type, const char *name)
{
	static const struct {
		enum event_type type;
		const char *theirs, *ours;
	} renames[] = {
		{ EV_statedump_thread, "name", "comm" },
		{ EV_statedump_thread, "status", "state" },
		{ EV_statedump_thread, "type", "kernel_thread" },
		{ EV_sched_process_fork, "child_comm", "comm" },
		{ EV_signal_generate, "pid", "tid" },
		{ EV_kernel_arch_syscall_entry, "id", "syscall_id" },
		{ EV_kernel_arch_syscall_exit, "id", "syscall_id" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(renames); i++)
		if (renames[i].type == type && !strcmp(renames[i].theirs, name))
			return renames[i].ours;
	return name;
}

/* NULL if the event's name does not tell, as for syscall_entry_unknown. */
const char *lttng_syscall_name(const char *event_name, bool *compat)
{
	const char *rest = without_compat(event_name);
	const char *name = after(rest, "syscall_entry_");

	*compat = rest != event_name;
	if (!name)
		name = after(rest, "syscall_exit_") ?: after(rest, "sys_");
	return name && strcmp(name, "unknown") ? name : NULL;
}

/*
 * The kernel's own bits. A preempted task has one bit above them, which has
 * moved from version to version, as has TASK_DEAD.
 */
static enum task_state switch_state(s64 state)
{
	switch (state & 0xff) {
	case 0:
		return TASK_RUNNABLE;
	case 0x10:
	case 0x20:
		return TASK_DEAD;
	case 0x40:
	case 0x80:
		return TASK_DEAD_IF_EXITING;
	default:
		return TASK_ASLEEP;
	}
}

static enum task_state dump_state(s64 status)
{
	enum { UNNAMED, WAIT_FORK, WAIT_CPU, EXIT, ZOMBIE, WAIT, RUN, DEAD };

	if (status == ZOMBIE || status == DEAD)
		return TASK_DEAD;
	return status == WAIT ? TASK_ASLEEP : TASK_RUNNABLE;
}

enum task_state lttng_task_state(enum field field, s64 state)
{
	return field == F_state ? dump_state(state) : switch_state(state);
}
