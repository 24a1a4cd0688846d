// SPDX-License-Identifier: GPL-2.0
/* Executable mappings as they are made, so that a reader can name the code at an address. */
#include <linux/binfmts.h>
#include <linux/mm.h>
#include <trace/events/sched.h>

#include "peek/code.h"
#include "probe.h"

#define LTT_CODE_RECORD(event)						\
	LTT_RARE_RECORD(event, TP_PROTO(const struct ltt_code *code), LTT_CODE(current, code)) \
									\
	static void write_##event(void *data, const struct ltt_code *code) \
	{								\
		guard(irqsave)();					\
		ltt_write(event, ltt_this_stream(data), code);		\
	}

LTT_CODE_RECORD(code_exec)
LTT_CODE_RECORD(code_mmap)

/* Even if the call itself is left out, since the mapping serves later events. */
static bool wants_code(void *data)
{
	struct ltt_stream *stream;
	bool filtered;

	guard(irqsave)();
	stream = ltt_this_stream(data);
	filtered = stream->filter;
	return LTT_SCOPE_CPU;
}

static void probe_code_exec(void *data, struct task_struct *task, pid_t old_tid,
			    struct linux_binprm *bprm)
{
	if (wants_code(data))
		ltt_code_of_exec(bprm->filename, write_code_exec, data);
}

static void probe_code_mmap(void *data, int fd, const char *path, u32 dev, u64 ino,
			    const struct ltt_mapping *map, unsigned long ret)
{
	if (wants_code(data))
		ltt_code_of_mmap(fd, path, ino, map, ret, write_code_mmap, data);
}

LTT_DEFINE_EVENT(code_exec, LTT_EVENT_DEFAULT,
	"An exec mapped this code: the program, its loader or the vDSO",
	.tracepoint_name = "sched_process_exec",
	.probe = ltt_probe_for(sched_process_exec, probe_code_exec));

LTT_DEFINE_EVENT(code_mmap, LTT_EVENT_DEFAULT | LTT_EVENT_GATED,
	"A file was mapped as code",
	.tracepoint_name = "mm_mmap",
	.probe = ltt_probe_for(mm_mmap, probe_code_mmap));

struct ltt_event *const ltt_code_events[] = {
	&ltt_event_code_exec,
	&ltt_event_code_mmap,
	NULL
};
