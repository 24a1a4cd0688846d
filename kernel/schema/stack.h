/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's two stacks, as they are recorded.
 *
 * The kernel's is unwound here. The user's cannot be, as that takes the tables in the programs'
 * files. So the event has what a reader needs to do it: a few registers, and those words of the
 * stack that could be return addresses or saved frame pointers.
 */
#ifndef _LTT_SCHEMA_STACK_H
#define _LTT_SCHEMA_STACK_H

#include "event.h"
#include "peek/code.h"

struct ltt_stream;

#define LTT_KERNEL_FRAMES_MAX	96
#define LTT_STACK_WORDS_MAX	1024
#define LTT_WORD_VALUE_BITS	48
/* "name+0x12/0x80 [module]" */
#define LTT_SYMBOL_SIZE		640

enum { LTT_USER_IP, LTT_USER_SP, LTT_USER_FP, LTT_USER_LINK, LTT_USER_REGISTERS };

struct ltt_stack {
	pid_t tid, pid;
	struct ltt_space space;
	u32 skipped;		/* samples that were due since the last, and could not be taken */
	bool nmi, kernel_cut;
	u16 nr_kernel, nr_registers, nr_words;
	/* Innermost first. Each address lies within the instruction that was running, or called. */
	u64 kernel[LTT_KERNEL_FRAMES_MAX];
	u64 registers[LTT_USER_REGISTERS];
	/* The low bits are the value. Those above count the words up from the stack pointer. */
	u64 words[LTT_STACK_WORDS_MAX];
};

/* Indexes in ltt_stack_events. */
enum ltt_stack_cause { LTT_STACK_SAMPLE, LTT_STACK_SWITCH, LTT_STACK_CALL, LTT_STACK_SYMBOL };

extern struct ltt_event *const ltt_stack_events[];

/* With interrupts off. The second is false if the event was lost. */
void ltt_write_stack(struct ltt_stream *stream, enum ltt_stack_cause cause,
		     const struct ltt_stack *stack);
bool ltt_write_symbol(struct ltt_stream *stream, unsigned long address, const char *text);

#endif /* _LTT_SCHEMA_STACK_H */
