// SPDX-License-Identifier: GPL-2.0
/*
 * With CONFIG_FTRACE_SYSCALLS, each SYSCALL_DEFINE() leaves the names and types
 * of its parameters in the kernel. A module reaches them through ftrace's event
 * for that call.
 */
#include <linux/mutex.h>
#include <linux/trace_events.h>
#include <trace/syscall.h>

#include "compat.h"
#include "prototypes.h"
#include "syscalls.h"

u8 ltt_register_counts[LTT_REGISTER_COUNTS] __read_mostly;

static const struct syscall_metadata *prototypes[LTT_SYSCALL_SLOTS];

/* The kernel's function for a call is not always named as the call is. */
static const struct syscall_metadata *find_prototype(const struct ltt_label *call)
{
	static const char *const affixes[][2] = {
		{ "", "" }, { "new", "" }, { "", "64" }, { "", "_time32" }, { "", "_pgoff" },
	};
	const struct syscall_metadata *found;
	struct trace_event_file *file;
	char name[2 * LTT_NAME_SIZE];
	unsigned int i;

	for (i = 0; IS_ENABLED(CONFIG_FTRACE_SYSCALLS) && i < ARRAY_SIZE(affixes); i++) {
		snprintf(name, sizeof(name), "sys_enter_%s%s%s", affixes[i][0],
			 strcmp(call->name, "umount2") ? call->name : "umount", affixes[i][1]);
		file = trace_get_event_file(NULL, "syscalls", name);
		if (IS_ERR(file))
			continue;
		found = file->event_call->data;
		trace_put_event_file(file);
		if (found->syscall_nr == call->value)
			return found;
	}
	return NULL;
}

/* A 32-bit machine passes a 64-bit value in two registers, and may skip one before them. */
static bool has_register_each(const struct syscall_metadata *prototype)
{
	int i;

	for (i = 0; BITS_PER_LONG == 32 && i < prototype->nb_args; i++)
		if (!strchr(prototype->types[i], '*') &&
		    (strstr(prototype->types[i], "loff_t") || strstr(prototype->types[i], "u64")))
			return false;
	return prototype->nb_args <= LTT_REGISTERS_MAX;
}

void ltt_prototypes_load(void)
{
	const struct syscall_metadata *prototype;
	const struct ltt_label *call;
	static DEFINE_MUTEX(lock);
	static bool loaded;

	guard(mutex)(&lock);
	if (loaded)
		return;
	loaded = true;
	memset(ltt_register_counts, LTT_REGISTERS_MAX, sizeof(ltt_register_counts));
	for (call = ltt_syscalls[0]; call->name; call++) {
		prototype = call->value < LTT_SYSCALL_SLOTS ? find_prototype(call) : NULL;
		if (prototype && has_register_each(prototype)) {
			prototypes[call->value] = prototype;
			ltt_register_counts[call->value] = prototype->nb_args;
		}
		cond_resched();
	}
}

void ltt_prototypes_write(struct seq_buf *out)
{
	const struct syscall_metadata *prototype;
	const struct ltt_label *call;
	int i;

	for (call = ltt_syscalls[0]; call->name; call++) {
		prototype = call->value < LTT_SYSCALL_SLOTS ? prototypes[call->value] : NULL;
		if (!prototype)
			continue;
		seq_buf_printf(out, "\tprototype_%s = \"%s", call->name,
			       prototype->nb_args ? "" : "void");
		for (i = 0; i < prototype->nb_args; i++)
			seq_buf_printf(out, "%s%s %s", i ? ", " : "", prototype->types[i],
				       prototype->args[i]);
		seq_buf_puts(out, "\";\n");
	}
}
