// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>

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

	/* A software counter makes up its registers, and leaves this bit out. */
	if (regs && !(regs->flags & X86_EFLAGS_FIXED))
		regs = NULL;
	if (regs)
		stack->kernel[count++] = regs->ip;
	for (unwind_start(&state, current, regs, NULL);
	     count < LTT_KERNEL_FRAMES_MAX && (address = unwind_get_return_address(&state));
	     unwind_next_frame(&state))
		stack->kernel[count++] = address - !unwind_get_entry_regs(&state, NULL);
	stack->nr_kernel = count;
	stack->kernel_cut = count == LTT_KERNEL_FRAMES_MAX || unwind_error(&state);
}

#else

static __always_inline void read_kernel_stack(struct ltt_stack *stack, struct pt_regs *regs)
{
	unsigned long *found = (unsigned long *)stack->words;
	unsigned int count = 0, first = 0, kept = 0;

#ifdef CONFIG_STACKTRACE
	count = stack_trace_save(found, LTT_KERNEL_FRAMES_MAX, 0);
#endif
	stack->kernel_cut = !count || count == LTT_KERNEL_FRAMES_MAX;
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

#endif /* CONFIG_X86 */

#ifdef ltt_frame_pointer

/* A slot's number has 16 bits. */
#define STACK_REACH	((U16_MAX + 1UL) * sizeof(long))
#define FRAMES_MAX	128

/* Libraries and a JIT's code lie within this of where mmap() begins. */
#define LIBRARY_REACH	BIT(40)

/* The values that a word must have to be recorded. Any other could be the program's data. */
struct pointers {
	unsigned long program, program_size, libraries, libraries_size, stack;
};

static __always_inline bool is_pointer(const struct pointers *range, unsigned long word)
{
	return word - range->libraries < range->libraries_size ||
	       word - range->program < range->program_size || word - range->stack < STACK_REACH;
}

static void search_stack(struct ltt_stack *stack, struct ltt_user_window *window,
			 const struct pointers range, u32 depth)
{
	const unsigned int slots = depth / sizeof(long);
	unsigned int slot = 0, count = 0;

	while (slot < slots && count < LTT_STACK_WORDS_MAX) {
		const unsigned long address = range.stack + slot * sizeof(long);
		const unsigned long *words = ltt_user_at(window, address);
		const unsigned int in_page = (PAGE_SIZE - offset_in_page(address)) / sizeof(long);
		const unsigned int end = slot + min3(in_page, slots - slot,
						     LTT_STACK_WORDS_MAX - count);

		/* A large frame may have pages that were never touched. */
		for (words = words ? words - slot : NULL; words && slot < end; slot++) {
			const unsigned long word = ltt_strip_pointer(words[slot]);

			/* Most words are small numbers, and the first test settles them. */
			if (word >= PAGE_SIZE && is_pointer(&range, word)) {
				stack->slots[count] = slot;
				stack->words[count++] = word;
			}
		}
		slot = end;
	}
	stack->nr_words = count;
}

/* A frame record is the caller's frame pointer, and then the return address. */
static unsigned int follow_frames(struct ltt_stack *stack, struct ltt_user_window *window,
				  const struct pointers *range, unsigned long frame, u32 depth)
{
	const unsigned int before = stack->nr_words;

	for (int i = 0; i < FRAMES_MAX && stack->nr_words <= LTT_STACK_WORDS_MAX - 2; i++) {
		const unsigned long offset = frame - range->stack, *record;
		unsigned long next, address;

		if (offset >= STACK_REACH - sizeof(long) || !IS_ALIGNED(frame, 2 * sizeof(long)))
			break;
		record = ltt_user_at(window, frame);
		if (!record)
			break;
		next = READ_ONCE(record[0]);
		address = ltt_strip_pointer(READ_ONCE(record[1]));
		if (!is_pointer(range, address))
			break;
		if (offset + sizeof(long) >= depth) {
			stack->slots[stack->nr_words] = offset / sizeof(long);
			stack->words[stack->nr_words++] = is_pointer(range, next) ? next : 0;
			stack->slots[stack->nr_words] = offset / sizeof(long) + 1;
			stack->words[stack->nr_words++] = address;
		}
		if (next <= frame)
			break;
		frame = next;
	}
	return stack->nr_words - before;
}

/* A library may have put the register to another use. Then this is the likeliest way on. */
static unsigned long last_frame_found(const struct ltt_stack *stack, u32 depth)
{
	for (int i = stack->nr_words - 2; i >= 0; i--) {
		const u64 offset = stack->words[i] - stack->registers[LTT_USER_SP];

		if (offset >= depth && offset < STACK_REACH &&
		    stack->slots[i + 1] == stack->slots[i] + 1)
			return stack->words[i];
	}
	return 0;
}

static void read_user_words(struct ltt_stack *stack, struct pt_regs *regs, u32 depth)
{
	const struct mm_struct *mm = current->mm;
	const unsigned long libraries = mm->mmap_base - min(mm->mmap_base / 2, LIBRARY_REACH);
	const struct pointers range = {
		mm->start_code, mm->end_code - mm->start_code, libraries,
		min(mm->mmap_base + LIBRARY_REACH, TASK_SIZE) - libraries, user_stack_pointer(regs)
	};
	const unsigned long frame = ltt_frame_pointer(regs);
	const unsigned long link = ltt_strip_pointer(ltt_link_register(regs));
	struct ltt_user_window window = { };

	if (!ltt_regs_are_native(regs) || !IS_ALIGNED(range.stack, sizeof(long)))
		return;
	stack->registers[LTT_USER_SP] = range.stack;
	stack->registers[LTT_USER_FP] = is_pointer(&range, frame) ? frame : 0;
	stack->registers[LTT_USER_LINK] = is_pointer(&range, link) ? link : 0;
	stack->nr_registers = LTT_USER_REGISTERS;

	search_stack(stack, &window, range, depth);
	if (!follow_frames(stack, &window, &range, frame, depth))
		follow_frames(stack, &window, &range, last_frame_found(stack, depth), depth);
	ltt_user_close(&window);
}

#else

static void read_user_words(struct ltt_stack *stack, struct pt_regs *regs, u32 depth)
{
}

#endif /* ltt_frame_pointer */

void ltt_stack_read(struct ltt_stack *stack, struct pt_regs *regs, bool kernel, u32 depth)
{
	const bool in_user_mode = regs && user_mode(regs);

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
