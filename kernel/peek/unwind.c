// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include "port.h"
#include "task.h"
#include "unwind.h"
#include "user.h"

#ifdef CONFIG_X86
#include <asm/unwind.h>

/* Starting from @regs spares the frames of the interrupt, which are half of the cost. */
static __always_inline void read_kernel_stack(struct ltt_stack *stack, struct pt_regs *regs)
{
	struct unwind_state state;
	unsigned int count = 0;
	unsigned long address;

	if (regs)
		stack->kernel[count++] = regs->ip;
	for (unwind_start(&state, current, regs, NULL);
	     count < LTT_KERNEL_FRAMES_MAX && (address = unwind_get_return_address(&state));
	     unwind_next_frame(&state))
		stack->kernel[count++] = address - !unwind_get_entry_regs(&state, NULL);
	stack->nr_kernel = count;
	stack->kernel_cut = count == LTT_KERNEL_FRAMES_MAX || unwind_error(&state) ||
			    (count == 1 && in_nmi());
}

/* A software counter makes up its registers. The true ones are those of the interrupt around it. */
static struct pt_regs *true_regs(struct pt_regs *regs)
{
	struct unwind_state state;

	if (!regs || likely(regs->flags & X86_EFLAGS_FIXED))
		return regs;
	for (unwind_start(&state, current, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state))
		if (unwind_get_entry_regs(&state, NULL))
			return unwind_get_entry_regs(&state, NULL);
	return NULL;
}

#elif defined(CONFIG_PPC64)

/*
 * Each frame starts with a pointer to its caller's, in which a function saves its return address.
 * An interrupted function may have no frame, or may not have saved that address yet, and then
 * stack_trace_save() would give a stale one. So the address counts only if the link register
 * agrees. Else it is 0, for unknown.
 */
static __always_inline void read_kernel_stack(struct ltt_stack *stack, struct pt_regs *regs)
{
	unsigned long *frame = regs ? (unsigned long *)regs->gpr[1] : __builtin_frame_address(0);
	unsigned long *caller, marker, address;
	unsigned int count = 0;
	bool ended = false;

	if (regs)
		stack->kernel[count++] = regs->nip;
	for (; count < LTT_KERNEL_FRAMES_MAX; frame = caller) {
		if (get_kernel_nofault(caller, (unsigned long **)frame) ||
		    get_kernel_nofault(marker, frame + STACK_INT_FRAME_MARKER_LONGS))
			break;
		if (marker == STACK_FRAME_REGS_MARKER) {
			regs = (void *)frame + STACK_INT_FRAME_REGS;
			ended = user_mode(regs);
			if (ended)
				break;
			stack->kernel[count++] = regs->nip;
			continue;
		}
		ended = !caller;
		if (ended || get_kernel_nofault(address, caller + STACK_FRAME_LR_SAVE))
			break;
		stack->kernel[count++] = regs && address != regs->link ? 0 : address - 1;
		regs = NULL;
	}
	stack->nr_kernel = count;
	stack->kernel_cut = !ended;
}

#define true_regs(regs)	(regs)

#else

static __always_inline void read_kernel_stack(struct ltt_stack *stack, struct pt_regs *regs)
{
	unsigned long *found = (unsigned long *)stack->words;
	unsigned int count = 0, first = 0, kept = 0;

#ifdef CONFIG_STACKTRACE
	count = stack_trace_save(found, LTT_KERNEL_FRAMES_MAX, 0);
#endif
	stack->kernel_cut = !count || count == LTT_KERNEL_FRAMES_MAX;
	if (count && !ltt_may_be_caller(found[count - 1])) {
		stack->kernel_cut = true;
		count--;
	}
	if (regs) {
		while (first < count && found[first] != instruction_pointer(regs))
			first++;
		stack->kernel_cut |= first++ == count;
		stack->kernel[kept++] = instruction_pointer(regs);
	}
	while (first < count)
		stack->kernel[kept++] = found[first++] - 1;
	stack->nr_kernel = kept;
}

#define true_regs(regs)	(regs)

#endif

#ifdef ltt_frame_pointer

#define STACK_REACH	(sizeof(long) << (64 - LTT_WORD_VALUE_BITS))
#define VALUE_LIMIT	BIT(LTT_WORD_VALUE_BITS)
/* Both ABIs keep a frame record at a multiple of its size. */
#define RECORD_SIZE	(2 * sizeof(long))
#define FRAMES_MAX	128

/* Libraries and a JIT's code lie within this of where mmap() begins. */
#define LIBRARY_REACH	BIT(40)

/* Only a word that points into one of these is recorded. Any other could be the program's data. */
struct pointers {
	unsigned long program, program_size, libraries, libraries_size, stack, stack_size;
};

static __always_inline bool may_be_code(const struct pointers *range, unsigned long word)
{
	return word - range->program < range->program_size ||
	       (word - range->libraries < range->libraries_size &&
		word - range->stack >= range->stack_size);
}

/* A frame pointer that is saved at @address leads further up the stack. */
static __always_inline bool may_be_frame(const struct pointers *range, unsigned long word,
					 unsigned long address)
{
	return word - range->stack < STACK_REACH && word >= address &&
	       IS_ALIGNED(word, RECORD_SIZE);
}

static __always_inline u64 placed(const struct pointers *range, unsigned long address,
				  unsigned long word)
{
	return (address - range->stack) / sizeof(long) << LTT_WORD_VALUE_BITS | word;
}

/* This is half the cost of a stack. Most words are small numbers, which the first test settles. */
static noinline u64 *search_page(u64 *found, const struct pointers *given,
				 const unsigned long *words,
				 unsigned long address, unsigned long end)
{
	const struct pointers range = *given;
	const unsigned long high = min(range.libraries, range.stack);
	const unsigned long lowest = min(range.program, high);
	const unsigned long *at = words, *const last = words + (end - address) / sizeof(long);
	const unsigned long shift = address - (unsigned long)words;

	_Pragma("GCC unroll 8")
	for (; at != last; at++) {
		const unsigned long word = ltt_strip_pointer(READ_ONCE(*at));

		if (likely(word < lowest))
			continue;
		if (word < high ? word - range.program < range.program_size :
				  may_be_code(&range, word) ||
				  may_be_frame(&range, word, (unsigned long)at + shift))
			*found++ = placed(&range, (unsigned long)at + shift, word);
	}
	return found;
}

static void search_stack(struct ltt_stack *stack, struct ltt_user_window *window,
			 const struct pointers *range, unsigned long top)
{
	u64 *found = stack->words, *const full = found + LTT_STACK_WORDS_MAX;
	unsigned long address, end;

	for (address = range->stack; address < top && found < full; address = end) {
		const unsigned long *words = ltt_user_at(window, address);

		end = min3(top, (address | ~PAGE_MASK) + 1,
			   address + (full - found) * sizeof(long));
		/* A large frame may have pages that were never touched. */
		if (words)
			found = search_page(found, range, words, address, end);
	}
	stack->nr_words = found - stack->words;
}

/* A frame record is the caller's frame pointer, and then the return address. */
static unsigned int follow_frames(struct ltt_stack *stack, struct ltt_user_window *window,
				  const struct pointers *range, unsigned long frame,
				  unsigned long top)
{
	const unsigned int before = stack->nr_words;
	unsigned long lowest = range->stack;

	for (int i = 0; i < FRAMES_MAX && stack->nr_words <= LTT_STACK_WORDS_MAX - 2 &&
	     may_be_frame(range, frame, lowest) && may_be_frame(range, frame + RECORD_SIZE, 0);
	     i++) {
		const unsigned long *record = ltt_user_at(window, frame);
		const unsigned long next = record ? READ_ONCE(record[0]) : 0;
		const unsigned long address = record ? ltt_strip_pointer(READ_ONCE(record[1])) : 0;

		if (!may_be_code(range, address))
			break;
		lowest = frame + RECORD_SIZE;
		if (lowest > top) {
			if (may_be_frame(range, next, lowest))
				stack->words[stack->nr_words++] = placed(range, frame, next);
			stack->words[stack->nr_words++] =
				placed(range, frame + sizeof(long), address);
		}
		frame = next;
	}
	return stack->nr_words - before;
}

/* A library may have put the register to another use. Then this is the likeliest way on. */
static unsigned long last_frame_found(const struct ltt_stack *stack, const struct pointers *range,
				      unsigned long top)
{
	for (int i = stack->nr_words - 2; i >= 0; i--)
		if (may_be_frame(range, stack->words[i] % VALUE_LIMIT, top) &&
		    stack->words[i + 1] / VALUE_LIMIT == stack->words[i] / VALUE_LIMIT + 1)
			return stack->words[i] % VALUE_LIMIT;
	return 0;
}

static void read_user_words(struct ltt_stack *stack, struct pt_regs *regs, u32 depth)
{
	const struct mm_struct *mm = current->mm;
	const unsigned long sp = user_stack_pointer(regs), frame = ltt_frame_pointer(regs);
	const unsigned long link = ltt_strip_pointer(ltt_link_register(regs));
	const unsigned long libraries = mm->mmap_base - min(mm->mmap_base / 2, LIBRARY_REACH);
	/* The first thread's frames end where its arguments begin. Another's end is not known. */
	const bool first = mm->start_stack - sp < STACK_REACH;
	const unsigned long top = first ? min(sp + depth, mm->start_stack) : sp + depth;
	const struct pointers range = {
		mm->start_code, mm->end_code - mm->start_code, libraries,
		min(mm->mmap_base + LIBRARY_REACH, VALUE_LIMIT) - libraries,
		sp, first ? mm->env_end - sp : depth,
	};
	struct ltt_user_window window = { };

	if (!ltt_regs_are_native(regs) || !IS_ALIGNED(sp | top, sizeof(long)) ||
	    max(sp, mm->end_code) >= VALUE_LIMIT - STACK_REACH)
		return;
	stack->registers[LTT_USER_SP] = sp;
	stack->registers[LTT_USER_FP] = may_be_frame(&range, frame, sp) ? frame : 0;
	stack->registers[LTT_USER_LINK] = may_be_code(&range, link) ? link : 0;
	stack->nr_registers = LTT_USER_REGISTERS;

	search_stack(stack, &window, &range, top);
	if (top == sp + depth && !follow_frames(stack, &window, &range, frame, top))
		follow_frames(stack, &window, &range, last_frame_found(stack, &range, top), top);
	ltt_user_close(&window);
}

#else

static void read_user_words(struct ltt_stack *stack, struct pt_regs *regs, u32 depth)
{
}

#endif /* ltt_frame_pointer */

void ltt_stack_read(struct ltt_stack *stack, struct pt_regs *regs, bool kernel, u32 depth)
{
	bool in_user_mode;

	regs = true_regs(regs);
	in_user_mode = regs && user_mode(regs);
	memset(stack, 0, offsetof(struct ltt_stack, kernel));
	stack->tid = current->pid;
	stack->pid = current->tgid;
	stack->nmi = in_nmi();
	if (kernel && !in_user_mode)
		read_kernel_stack(stack, regs);

	/* In an exec, the registers and the memory may be those of different programs. */
	if (!current->mm || ltt_task_in_kernel(current) || current->in_execve)
		return;
	/* An NMI may come so early in the kernel that the user's registers are yet to be saved. */
	if (stack->nmi && stack->nr_kernel == 1)
		return;
	regs = in_user_mode ? regs : task_pt_regs(current);
	stack->space = ltt_space_of(current->mm);
	stack->registers[LTT_USER_IP] = instruction_pointer(regs);
	stack->nr_registers = 1;
	read_user_words(stack, regs, depth);
}
