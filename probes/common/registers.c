// SPDX-License-Identifier: GPL-2.0
/*
 * The argument registers of a syscall. syscall_registers has a record for each
 * number of them, and a narrow one for when all fit in 48 bits.
 */
#include <asm/syscall.h>

#include "pair.h"
#include "registers.h"

#define NARROW(n)	ltt_signed48(arg##n, (long)args[n])
#define WIDE(n)		ltt_hex(u64, arg##n, args[n])
#define NATIVE(n)	ltt_native_argument(regs, n)

#define FIRST_1(field)	field(0)
#define FIRST_2(field)	PARAMS(FIRST_1(field), field(1))
#define FIRST_3(field)	PARAMS(FIRST_2(field), field(2))
#define FIRST_4(field)	PARAMS(FIRST_3(field), field(3))
#define FIRST_5(field)	PARAMS(FIRST_4(field), field(4))
#define FIRST_6(field)	PARAMS(FIRST_5(field), field(5))

#define FOR_EACH_COUNT(op)	PARAMS(op(6) op(5) op(4) op(3) op(2) op(1))

#define DEFINE_REGISTERS(n)						\
	PARAMS(LTT_RECORD(wide_##n, TP_PROTO(const unsigned long *args), FIRST_##n(WIDE)) \
	       LTT_RECORD(narrow_##n, TP_PROTO(const unsigned long *args), FIRST_##n(NARROW)))
#define LIST_REGISTERS(n)	PARAMS(&ltt_record_wide_##n, &ltt_record_narrow_##n, LTT_NOTHING())

FOR_EACH_COUNT(DEFINE_REGISTERS)

static __always_inline bool are_narrow(const unsigned long *args, const unsigned int count)
{
	u64 all = 0;

#pragma GCC unroll 6
	for (unsigned int i = 0; i < count; i++)
		all |= (u64)(long)args[i] + BIT_ULL(47);
	return !(all >> 48);
}

#define WRITE_FIRST(n, write)						\
	(are_narrow(args, n) ? write(narrow_##n, stream, args) : write(wide_##n, stream, args))

/* Zeroes at the end are left out, but for the first. */
#define IS_LAST(n, value)	(count >= (n) && ((n) == 1 || (value)))

/* Returns how many the call has. */
static unsigned int read_registers(unsigned long *args, struct pt_regs *regs, long id)
{
	const unsigned int abi = ltt_syscall_abi(current, id);

	syscall_get_arguments(current, regs, args);
	/* A 32-bit call ignores the upper halves of its registers. */
	for (unsigned int i = 0; i < LTT_REGISTERS_MAX; i++)
		args[i] &= ltt_syscall_register_mask(abi);
	if (abi || (unsigned long)id >= LTT_SYSCALL_SLOTS)
		return LTT_REGISTERS_MAX;
	return ltt_register_count(id);
}

#define WRITE_IF_LAST(n)						\
	{								\
		if (IS_LAST(n, args[(n) - 1]) && !done++)				\
			WRITE_FIRST(n, ltt_write);			\
	}

static void write_registers(struct ltt_stream *stream, struct pt_regs *regs, long id)
{
	unsigned long args[LTT_REGISTERS_MAX];
	const unsigned int count = read_registers(args, regs, id);
	unsigned int done = 0;

	FOR_EACH_COUNT(WRITE_IF_LAST)
}

noinline void ltt_write_registers(struct ltt_stream *stream, struct pt_regs *regs, long id,
				  unsigned long flags)
{
	write_registers(stream, regs, id);
	pair_end(flags);
}

#define TRY_APPEND(name, stream, args)	ltt_try_write(name, stream, way, args)

#define APPEND_IF_LAST(n)						\
	{								\
		if (!done && IS_LAST(n, NATIVE((n) - 1))) {		\
			const unsigned long args[] = { FIRST_##n(NATIVE) }; \
									\
			done = true;					\
			written = WRITE_FIRST(n, TRY_APPEND);		\
		}							\
	}

static __always_inline void append_registers(struct ltt_stream *stream, struct pt_regs *regs,
					     unsigned int count, unsigned long flags,
					     enum ltt_way way)
{
	bool done = false, written = true;

	FOR_EACH_COUNT(APPEND_IF_LAST)
	if (likely(written))
		pair_end(flags);
	else
		ltt_write_registers(stream, regs, syscall_get_nr(current, regs), flags);
}

void ltt_append_registers(struct ltt_stream *stream, struct pt_regs *regs, unsigned int count,
			  unsigned long flags)
{
	append_registers(stream, regs, count, flags, LTT_APPEND);
}

void ltt_append_registers_in_context(struct ltt_stream *stream, struct pt_regs *regs,
				     unsigned int count, unsigned long flags)
{
	append_registers(stream, regs, count, flags, LTT_APPEND_CONTEXT);
}

static void probe_registers(void *data, struct pt_regs *regs, long id)
{
	struct ltt_stream *stream;
	bool filtered;

	guard(irqsave)();
	stream = ltt_this_stream(data);
	filtered = stream->filter;
	if (LTT_SCOPE_CALL)
		write_registers(stream, regs, id);
}

static struct ltt_event registers_event __ro_after_init = {
	.name = "syscall_registers",
	.description = "The arguments of the syscall that just began, less any zeroes at the end",
	.records = (struct ltt_record *const[]){ FOR_EACH_COUNT(LIST_REGISTERS) NULL },
	.flags = LTT_EVENT_DEFAULT,
	.tracepoint_name = "kernel_arch_syscall_entry",
	.probe = ltt_probe_for(kernel_arch_syscall_entry, probe_registers),
	.member = LTT_BUNDLED_REGISTERS,
};

LTT_RECORD(syscall_args, TP_PROTO(const unsigned long *args), FIRST_6(WIDE))

static void probe_args(void *data, struct pt_regs *regs, long id)
{
	unsigned long args[LTT_REGISTERS_MAX];
	struct ltt_stream *stream;
	bool filtered;

	guard(irqsave)();
	stream = ltt_this_stream(data);
	filtered = stream->filter;
	if (!LTT_SCOPE_CALL)
		return;
	read_registers(args, regs, id);
	ltt_write(syscall_args, stream, args);
}

LTT_DEFINE_EVENT(syscall_args, 0, "All six argument registers of the syscall that just began",
	.tracepoint_name = "kernel_arch_syscall_entry",
	.probe = ltt_probe_for(kernel_arch_syscall_entry, probe_args));

struct ltt_event *const ltt_register_events[] = {
	&registers_event,
	&ltt_event_syscall_args,
	NULL
};
