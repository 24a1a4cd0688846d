// SPDX-License-Identifier: GPL-2.0
/* The events of stacks. A session writes them only if it has the rules that ask for them. */
#include "record.h"
#include "stack.h"

#define LTT_STACK(stack)						\
	PARAMS(ltt_int(s32, tid, (stack)->tid),				\
	       ltt_int(s32, pid, (stack)->pid),				\
	       LTT_SPACE((stack)->space),				\
	       ltt_int(u8, kernel_cut, (stack)->kernel_cut),		\
	       ltt_array(u64, kernel, (stack)->kernel, (stack)->nr_kernel, LTT_KERNEL_FRAMES_MAX), \
	       ltt_array(u64, registers, (stack)->registers, (stack)->nr_registers, \
			 LTT_USER_REGISTERS),				\
	       ltt_array(u64, words, (stack)->words, (stack)->nr_words, LTT_STACK_WORDS_MAX))

LTT_RECORD(stack_sample,
	TP_PROTO(const struct ltt_stack *stack),
	ltt_int(u32, skipped, stack->skipped),
	ltt_int(u8, nmi, stack->nmi),
	LTT_STACK(stack))

LTT_RECORD(stack_switch, TP_PROTO(const struct ltt_stack *stack), LTT_STACK(stack))
LTT_RECORD(stack_call, TP_PROTO(const struct ltt_stack *stack), LTT_STACK(stack))

LTT_RARE_RECORD(stack_symbol,
	TP_PROTO(unsigned long address, const char *text),
	ltt_hex(u64, address, address),
	ltt_text(name, text, LTT_SYMBOL_SIZE))

LTT_DEFINE_EVENT(stack_sample, 0, "Where a running thread was; needs --profile");
LTT_DEFINE_EVENT(stack_switch, 0, "Where a thread is about to leave its CPU; needs --stacks");
LTT_DEFINE_EVENT(stack_call, 0, "From where a chosen or slow syscall was made; needs --stacks");
LTT_DEFINE_EVENT(stack_symbol, 0, "The name of a kernel address, before the first stack with it");

struct ltt_event *const ltt_stack_events[] = {
	[LTT_STACK_SAMPLE] = &ltt_event_stack_sample,
	[LTT_STACK_SWITCH] = &ltt_event_stack_switch,
	[LTT_STACK_CALL] = &ltt_event_stack_call,
	[LTT_STACK_SYMBOL] = &ltt_event_stack_symbol,
	NULL
};

void ltt_write_stack(struct ltt_stream *stream, enum ltt_stack_cause cause,
		     const struct ltt_stack *stack)
{
	if (cause == LTT_STACK_SAMPLE)
		ltt_write(stack_sample, stream, stack);
	else if (cause == LTT_STACK_SWITCH)
		ltt_write(stack_switch, stream, stack);
	else
		ltt_write(stack_call, stream, stack);
}

bool ltt_write_symbol(struct ltt_stream *stream, unsigned long address, const char *text)
{
	return ltt_write(stack_symbol, stream, address, text);
}
