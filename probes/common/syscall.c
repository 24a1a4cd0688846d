// SPDX-License-Identifier: GPL-2.0
/*
 * The outer pair, which is most of any trace. The common cases have narrow
 * records, 20 bytes for the two, and probes that are written out by hand.
 */
#include <asm/syscall.h>

#include "probe.h"

LTT_RECORD(entry_narrow,
	TP_PROTO(int id, unsigned long ip),
	ltt_enum(u16, ltt_syscalls[0], syscall_id, id),
	ltt_hex48(ip, ip))

/* One record for each ABI, since a number's name depends on it. */
#define DEFINE_ENTRY(n, name)						\
	LTT_RECORD(entry_##n,						\
		TP_PROTO(int id, unsigned long ip),			\
		ltt_enum(s32, ltt_syscalls[n], syscall_id, id),		\
		ltt_hex(u64, ip, ip),					\
		ltt_enum(u8, ltt_abis, abi, n))
#define LIST_ENTRY(n, name)	(&ltt_record_entry_##n),
#define WRITE_ENTRY(n, name)						\
	{								\
		if (abi == (n))						\
			ltt_write(entry_##n, stream, id, ip);		\
	}

LTT_FOR_EACH_ABI(DEFINE_ENTRY)

LTT_RECORD(exit_narrow, TP_PROTO(long ret), ltt_int(s32, ret, ret))
LTT_RECORD(exit_wide, TP_PROTO(long ret), ltt_int(s64, ret, ret))

static __always_inline bool entry_is_narrow(long id, u64 ip)
{
	return id == (u16)id && !ltt_syscall_abi(current, id) && !(ip >> 48);
}

static noinline void write_entry(struct ltt_stream *stream, unsigned long ip, long number)
{
	int id = ltt_syscall_id(number);
	unsigned int abi = ltt_syscall_abi(current, id);

	if (entry_is_narrow(id, ip)) {
		ltt_write(entry_narrow, stream, id, ip);
		return;
	}
	LTT_FOR_EACH_ABI(WRITE_ENTRY)
}

static noinline void write_exit(struct ltt_stream *stream, long ret)
{
	if (ret == (s32)ret)
		ltt_write(exit_narrow, stream, ret);
	else
		ltt_write(exit_wide, stream, ret);
}

/* The pair fires where ptrace may sleep, so interrupts are known to be on. */
static void probe_entry(void *data, struct pt_regs *regs, long id)
{
	struct ltt_stream *stream = ltt_this_stream(data);
	unsigned long ip = instruction_pointer(regs);
	bool written;

	lockdep_assert_irqs_enabled();
	if (!ltt_not_consumer(stream))
		return;
	local_irq_disable();
	written = entry_is_narrow(id, ip) && ltt_try_write(entry_narrow, stream, id, ip);
	local_irq_enable();
	if (unlikely(!written))
		write_entry(stream, ip, id);
}

static void probe_exit(void *data, long ret)
{
	struct ltt_stream *stream = ltt_this_stream(data);
	bool written;

	lockdep_assert_irqs_enabled();
	if (!ltt_not_consumer(stream))
		return;
	local_irq_disable();
	written = ret == (s32)ret && ltt_try_write(exit_narrow, stream, ret);
	local_irq_enable();
	if (unlikely(!written))
		write_exit(stream, ret);
}

/* Out of line, so that a thread that is turned away saves no registers. */
static noinline void filter_entry(struct ltt_stream *stream, struct pt_regs *regs, int id)
{
	if (ltt_not_consumer(stream) && ltt_filter_entry(stream, id))
		write_entry(stream, instruction_pointer(regs), id);
}

static noinline void filter_exit(struct ltt_stream *stream, long ret)
{
	if (ltt_not_consumer(stream) && ltt_filter_exit(stream))
		write_exit(stream, ret);
}

static void probe_filtered_entry(void *data, struct pt_regs *regs, long id)
{
	struct ltt_stream *stream = ltt_this_stream(data);

	if (stream->filter->threads[current->pid] || ltt_filter_passes(stream->filter, current))
		filter_entry(stream, regs, ltt_syscall_id(id));
}

static void probe_filtered_exit(void *data, long ret)
{
	struct ltt_stream *stream = ltt_this_stream(data);

	if (stream->filter->threads[current->pid])
		filter_exit(stream, ret);
}

static struct ltt_event entry_event __ro_after_init = {
	.name = "kernel_arch_syscall_entry",
	.description = "A syscall began; abi is left out where it is the native one",
	.records = (struct ltt_record *const[]){
		LTT_FOR_EACH_ABI(LIST_ENTRY)
		&ltt_record_entry_narrow,
		NULL
	},
	.flags = LTT_EVENT_DEFAULT,
	.tracepoint_name = "kernel_arch_syscall_entry",
	.probe = ltt_probe_for(kernel_arch_syscall_entry, probe_entry),
	.filtered_probe = ltt_probe_for(kernel_arch_syscall_entry, probe_filtered_entry),
};

static struct ltt_event exit_event __ro_after_init = {
	.name = "kernel_arch_syscall_exit",
	.description = "A syscall returned",
	.records = (struct ltt_record *const[]){
		&ltt_record_exit_wide, &ltt_record_exit_narrow, NULL
	},
	.flags = LTT_EVENT_DEFAULT,
	.tracepoint_name = "kernel_arch_syscall_exit",
	.probe = ltt_probe_for(kernel_arch_syscall_exit, probe_exit),
	.filtered_probe = ltt_probe_for(kernel_arch_syscall_exit, probe_filtered_exit),
};

LTT_RECORD(syscall_args,
	TP_PROTO(const unsigned long *args),
	ltt_hex(u64, arg0, args[0]),
	ltt_hex(u64, arg1, args[1]),
	ltt_hex(u64, arg2, args[2]),
	ltt_hex(u64, arg3, args[3]),
	ltt_hex(u64, arg4, args[4]),
	ltt_hex(u64, arg5, args[5]))

static void probe_args(void *data, struct pt_regs *regs, long id)
{
	struct ltt_stream *stream = ltt_this_stream(data);
	const bool filtered = stream->filter;
	unsigned long args[6];
	unsigned int i;

	if (!LTT_SCOPE_CALL)
		return;
	syscall_get_arguments(current, regs, args);
	/* A 32-bit call ignores the upper halves of its registers. */
	for (i = 0; i < ARRAY_SIZE(args); i++)
		args[i] &= ltt_syscall_register_mask(ltt_syscall_abi(current, id));
	ltt_write(syscall_args, stream, args);
}

LTT_DEFINE_EVENT(syscall_args, 0, "The argument registers of the syscall that just began",
	.tracepoint_name = "kernel_arch_syscall_entry",
	.probe = ltt_probe_for(kernel_arch_syscall_entry, probe_args));

struct ltt_event *const ltt_syscall_events[] = {
	&entry_event,
	&exit_event,
	&ltt_event_syscall_args,
	NULL
};
