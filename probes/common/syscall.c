// SPDX-License-Identifier: GPL-2.0
/*
 * The outer pair, which is most of any trace. The common cases have narrow
 * records, 20 bytes for the two, and probes that are written out by hand.
 */
#include "identity.h"
#include "pair.h"
#include "registers.h"

LTT_FIXED_RECORD(entry_narrow, LTT_ID_ENTRY,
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

LTT_FIXED_RECORD(exit_narrow, LTT_ID_EXIT, TP_PROTO(long ret), ltt_int(s32, ret, ret))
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
	const int id = ltt_syscall_id(number);

	if (!stream->filter || ltt_filter_entry(stream, id))
		write_entry(stream, ip, id);
	pair_end(flags);
}

static noinline __noclone void slow_bundled_entry(struct ltt_stream *stream, struct pt_regs *regs,
						  long number, unsigned long flags)
{
	const int id = ltt_syscall_id(number);
	const u32 wanted = !stream->filter || ltt_filter_entry(stream, id) ? ~stream->omitted : 0;

	if (wanted & LTT_BUNDLED_ENTRY)
		write_entry(stream, instruction_pointer(regs), id);
	if (wanted & LTT_BUNDLED_REGISTERS)
		ltt_write_registers(stream, regs, number, flags);
	else
		pair_end(flags);
}

/* @wanted is a set of LTT_BUNDLED_*. */
static noinline void slow_exit(struct ltt_stream *stream, long ret, u32 wanted, unsigned long flags)
{
	if (ltt_not_consumer(stream) && (!stream->filter || ltt_filter_exit(stream)) &&
	    wanted & LTT_BUNDLED_EXIT)
		write_exit(stream, ret);
	pair_end(flags);
}

/* A root is looked up with interrupts on, so the stream is fetched twice. */
static noinline void exit_with_identity(void *data, long ret)
{
	unsigned long flags = 0;
	const u32 wanted = ~pair_begin(data, &flags)->omitted;
	struct ltt_stream *stream;

	pair_end(flags);
	ltt_identity_write(data, ret, wanted);
	stream = pair_begin(data, &flags);
	slow_exit(stream, ret, wanted, flags);
}

static __always_inline bool is_filtered(const struct ltt_stream *stream, enum ltt_variant variant)
{
	return variant == LTT_FOR_FILTER || (variant >= LTT_FOR_FLEXIBLE && stream->filter);
}

static __always_inline enum ltt_way way_of(enum ltt_variant variant)
{
	if (variant == LTT_FOR_ANY_CLOCK)
		return LTT_ANY_CLOCK;
	if (variant == LTT_FOR_FLEXIBLE)
		return LTT_FLEXIBLE;
	return variant == LTT_FOR_CONTEXT ? LTT_FAST_CONTEXT : LTT_FAST;
}

static __always_inline void pair_entry(void *data, struct pt_regs *regs, long id,
				       enum ltt_variant variant, bool bundled)
{
	const u32 both = LTT_BUNDLED_ENTRY | LTT_BUNDLED_REGISTERS;
	unsigned long flags = 0, ip = instruction_pointer(regs);
	struct ltt_stream *stream = pair_begin(data, &flags);
	bool kept = ltt_not_consumer(stream);
	unsigned int count;

	if (kept && is_filtered(stream, variant) &&
	    unlikely(!ltt_filter_entry_quickly(stream, &kept)))
		goto slow;
	if (!kept)
		goto done;
	if (bundled && unlikely(stream->omitted & both || (unsigned long)id >= LTT_SYSCALL_SLOTS))
		goto slow;
	if (unlikely(!entry_is_narrow(id, ip) ||
		     !ltt_try_write(entry_narrow, stream, way_of(variant), id, ip)))
		goto slow;
	count = bundled ? ltt_register_count(id) : 0;
	if (count) {
		if (way_of(variant) != LTT_FAST && stream->context)
			ltt_append_registers_in_context(stream, regs, count, flags);
		else
			ltt_append_registers(stream, regs, count, flags);
		return;
	}
done:
	pair_end(flags);
	return;
slow:
	if (bundled)
		slow_bundled_entry(stream, regs, id, flags);
	else
		slow_entry(stream, ip, id, flags);
}

static __always_inline void pair_exit(void *data, long ret, enum ltt_variant variant, bool bundled)
{
	unsigned long flags = 0;
	struct ltt_stream *stream;
	u8 *state = NULL;

	if (bundled && unlikely(ltt_identity_may_change())) {
		exit_with_identity(data, ret);
		return;
	}
	stream = pair_begin(data, &flags);
	if (is_filtered(stream, variant)) {
		state = ltt_thread_state(stream);
		if (*state == LTT_THREAD_AWAY)
			goto done;
		/* The consumer's calls are never marked as kept. */
		if (unlikely(*state != (LTT_THREAD_SHOWN | LTT_THREAD_KEPT)))
			goto slow;
	} else if (!ltt_not_consumer(stream)) {
		goto done;
	}
	if (unlikely((bundled && stream->omitted & LTT_BUNDLED_EXIT) || ret != (s32)ret ||
		     !ltt_try_write(exit_narrow, stream, way_of(variant), ret)))
		goto slow;
	if (variant == LTT_FOR_FILTER || state)
		*state = LTT_THREAD_SHOWN;
done:
	pair_end(flags);
	return;
slow:
	slow_exit(stream, ret, bundled ? ~stream->omitted : LTT_BUNDLED_EXIT, flags);
}

#define DEFINE_PAIR(name, variant, bundled)				\
	static void probe_##name##_entry(void *data, struct pt_regs *regs, long id) \
	{								\
		pair_entry(data, regs, id, variant, bundled);		\
	}								\
									\
	static void probe_##name##_exit(void *data, long ret)		\
	{								\
		pair_exit(data, ret, variant, bundled);			\
	}

#define DEFINE_VARIANT(name, variant)					\
	PARAMS(DEFINE_PAIR(name, variant, false) DEFINE_PAIR(name##_bundled, variant, true))

DEFINE_VARIANT(plain, LTT_FOR_PLAIN)
DEFINE_VARIANT(filtered, LTT_FOR_FILTER)
DEFINE_VARIANT(context, LTT_FOR_CONTEXT)
DEFINE_VARIANT(flexible, LTT_FOR_FLEXIBLE)
DEFINE_VARIANT(any_clock, LTT_FOR_ANY_CLOCK)

#define VARIANTS(tracepoint, suffix)					\
	{								\
		[LTT_FOR_PLAIN] = ltt_probe_for(tracepoint, probe_plain_##suffix), \
		[LTT_FOR_FILTER] = ltt_probe_for(tracepoint, probe_filtered_##suffix), \
		[LTT_FOR_CONTEXT] = ltt_probe_for(tracepoint, probe_context_##suffix), \
		[LTT_FOR_FLEXIBLE] = ltt_probe_for(tracepoint, probe_flexible_##suffix), \
		[LTT_FOR_ANY_CLOCK] = ltt_probe_for(tracepoint, probe_any_clock_##suffix), \
	}

const struct ltt_bundle ltt_bundles[] = {
	{
		VARIANTS(kernel_arch_syscall_entry, bundled_entry),
		LTT_BUNDLED_ENTRY | LTT_BUNDLED_REGISTERS
	}, {
		VARIANTS(kernel_arch_syscall_exit, bundled_exit),
		LTT_BUNDLED_EXIT | LTT_BUNDLED_IDENTITY
	},
	{ }
};

static struct ltt_event entry_event __ro_after_init = {
	.name = "kernel_arch_syscall_entry",
	.description = "A syscall began; abi is left out where it is the native one",
	.records = (struct ltt_record *const[]){
		LTT_FOR_EACH_ABI(LIST_ENTRY)
		&ltt_record_entry_narrow,
		NULL
	},
	.flags = LTT_EVENT_DEFAULT | LTT_EVENT_ENTRY,
	.tracepoint_name = "kernel_arch_syscall_entry",
	.variants = VARIANTS(kernel_arch_syscall_entry, entry),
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
	.variants = VARIANTS(kernel_arch_syscall_exit, exit),
	.member = LTT_BUNDLED_EXIT,
};

struct ltt_event *const ltt_syscall_events[] = {
	&entry_event,
	&exit_event,
	NULL
};
