// SPDX-License-Identifier: GPL-2.0
/*
 * The outer pair, which is most of any trace. The common cases have narrow
 * records, 20 bytes for the two, and probes that are written out by hand.
 */
#include "identity.h"
#include "pair.h"
#include "registers.h"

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

static noinline void write_entry(struct ltt_stream *stream, unsigned long ip, int id)
{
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

static noinline void slow_entry(struct ltt_stream *stream, unsigned long ip, long number,
				unsigned long flags)
{
	int id = ltt_syscall_id(number);

	if (ltt_not_consumer(stream) && (!stream->filter || ltt_filter_entry(stream, id)))
		write_entry(stream, ip, id);
	pair_end(flags);
}

static noinline void slow_exit(struct ltt_stream *stream, long ret, unsigned long flags)
{
	if (ltt_not_consumer(stream) && (!stream->filter || ltt_filter_exit(stream)))
		write_exit(stream, ret);
	pair_end(flags);
}

static void probe_entry(void *data, struct pt_regs *regs, long id)
{
	unsigned long flags = 0;
	struct ltt_stream *stream = pair_begin(data, &flags);
	unsigned long ip = instruction_pointer(regs);

	if (!ltt_not_consumer(stream) ||
	    likely(entry_is_narrow(id, ip) && ltt_try_write(entry_narrow, stream, id, ip)))
		pair_end(flags);
	else
		slow_entry(stream, ip, id, flags);
}

static void probe_exit(void *data, long ret)
{
	unsigned long flags = 0;
	struct ltt_stream *stream = pair_begin(data, &flags);

	if (!ltt_not_consumer(stream) ||
	    likely(ret == (s32)ret && ltt_try_write(exit_narrow, stream, ret)))
		pair_end(flags);
	else
		slow_exit(stream, ret, flags);
}

static noinline __noclone void slow_bundled_entry(struct ltt_stream *stream, struct pt_regs *regs,
						  long id, unsigned long flags)
{
	if (stream->bundled & LTT_BUNDLED_ENTRY)
		write_entry(stream, instruction_pointer(regs), ltt_syscall_id(id));
	if (stream->bundled & LTT_BUNDLED_REGISTERS)
		ltt_write_registers(stream, regs, id, flags);
	else
		pair_end(flags);
}

static void probe_bundled_entry(void *data, struct pt_regs *regs, long id)
{
	const u32 both = LTT_BUNDLED_ENTRY | LTT_BUNDLED_REGISTERS;
	unsigned long flags = 0;
	struct ltt_stream *stream = pair_begin(data, &flags);
	unsigned long ip = instruction_pointer(regs);

	if (!ltt_not_consumer(stream))
		pair_end(flags);
	else if (likely(!(~stream->bundled & both) && (unsigned long)id < LTT_SYSCALL_SLOTS &&
			entry_is_narrow(id, ip) && ltt_try_write(entry_narrow, stream, id, ip)))
		ltt_append_registers(stream, regs, id, flags);
	else
		slow_bundled_entry(stream, regs, id, flags);
}

static noinline void slow_bundled_exit(struct ltt_stream *stream, long ret, void *data,
				       unsigned long flags)
{
	const u32 bundled = stream->bundled;

	/* A root is looked up with interrupts on, so the stream must be fetched again. */
	if (ltt_identity_may_change()) {
		pair_end(flags);
		ltt_identity_write(data, ret, bundled);
		stream = pair_begin(data, &flags);
	}
	if (bundled & LTT_BUNDLED_EXIT)
		write_exit(stream, ret);
	pair_end(flags);
}

static void probe_bundled_exit(void *data, long ret)
{
	unsigned long flags = 0;
	struct ltt_stream *stream = pair_begin(data, &flags);

	if (!ltt_not_consumer(stream) ||
	    likely(!ltt_identity_may_change() && stream->bundled & LTT_BUNDLED_EXIT &&
		   ret == (s32)ret && ltt_try_write(exit_narrow, stream, ret)))
		pair_end(flags);
	else
		slow_bundled_exit(stream, ret, data, flags);
}

const struct ltt_bundle ltt_bundles[] = {
	{
		ltt_probe_for(kernel_arch_syscall_entry, probe_bundled_entry),
		LTT_BUNDLED_ENTRY | LTT_BUNDLED_REGISTERS
	}, {
		ltt_probe_for(kernel_arch_syscall_exit, probe_bundled_exit),
		LTT_BUNDLED_EXIT | LTT_BUNDLED_IDENTITY
	},
	{ }
};

static void probe_filtered_entry(void *data, struct pt_regs *regs, long id)
{
	unsigned long flags = 0;
	struct ltt_stream *stream = pair_begin(data, &flags);

	if (stream->filter->threads[current->pid] || ltt_filter_passes(stream->filter, current))
		slow_entry(stream, instruction_pointer(regs), id, flags);
	else
		pair_end(flags);
}

static void probe_filtered_exit(void *data, long ret)
{
	unsigned long flags = 0;
	struct ltt_stream *stream = pair_begin(data, &flags);

	if (stream->filter->threads[current->pid])
		slow_exit(stream, ret, flags);
	else
		pair_end(flags);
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
	.member = LTT_BUNDLED_ENTRY,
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
	.member = LTT_BUNDLED_EXIT,
};

struct ltt_event *const ltt_syscall_events[] = {
	&entry_event,
	&exit_event,
	NULL
};
