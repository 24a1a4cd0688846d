// SPDX-License-Identifier: GPL-2.0
/*
 * For stock x86 kernels under QEMU's multi-threaded emulation, and nowhere else.
 *
 * The kernel patches its code by way of a temporary int3. QEMU can translate a
 * block on one CPU while another removes that int3, and then keep the
 * translation. The kernel traps on an instruction that is no longer there, and
 * dies. This module catches such a trap, makes QEMU discard the translation, and
 * runs the real instruction. Our own test kernels have
 * tests/kernel-patches/qemu-workaround.patch instead.
 */
#include <linux/ftrace.h>
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/version.h>
#include <asm/special_insns.h>
#include <asm/text-patching.h>

static unsigned int repairs;
module_param(repairs, uint, 0444);
MODULE_PARM_DESC(repairs, "About how many stale breakpoints were repaired");

static DEFINE_PER_CPU(u8 *, retried);

/*
 * Any store to code makes QEMU translate it again. This one is atomic, so it
 * cannot undo another CPU's patching. write_cr0() refuses to clear WP.
 */
static void touch_code(u8 *code)
{
	unsigned long cr0 = native_read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m" (*code) : "r" (cr0 & ~X86_CR0_WP), "r" (cr0) : "memory", "cc");
}

static int on_die(struct notifier_block *block, unsigned long reason, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	u8 *code;

	if (reason != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;
	code = (u8 *)regs->ip - INT3_INSN_SIZE;
	if (READ_ONCE(*code) != INT3_INSN_OPCODE) {
		touch_code(code);
		repairs++;
	} else if (this_cpu_xchg(retried, code) == code) {
		/*
		 * The first time, new patching may have begun since the trap.
		 * An int3 that nobody claims twice is a real one.
		 */
		return NOTIFY_DONE;
	}
	regs->ip = (unsigned long)code;
	return NOTIFY_STOP;
}

static struct notifier_block notifier = { .notifier_call = on_die, .priority = INT_MIN };

/*
 * Linux 6.1 never gets as far as the notifier. Its handler for kprobes takes a missing
 * int3 for a probe that was just removed, and runs the instruction again, for ever.
 */
static void notrace before_kprobes(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
				   struct ftrace_regs *regs)
{
	struct pt_regs *trapped = (struct pt_regs *)ftrace_get_regs(regs)->di;
	u8 *code = (u8 *)trapped->ip - INT3_INSN_SIZE;

	if (!user_mode(trapped) && READ_ONCE(*code) != INT3_INSN_OPCODE) {
		touch_code(code);
		repairs++;
	}
}

static struct ftrace_ops hook = { .func = before_kprobes, .flags = FTRACE_OPS_FL_SAVE_REGS };

static int __init int3_init(void)
{
	char handler[] = "kprobe_int3_handler";

	if (LINUX_VERSION_MAJOR == 6 && LINUX_VERSION_PATCHLEVEL == 1)
		return ftrace_set_filter(&hook, handler, strlen(handler), true) ?:
		       register_ftrace_function(&hook);
	return register_die_notifier(&notifier);
}
module_init(int3_init);

MODULE_DESCRIPTION("Survive QEMU's stale translations of int3");
MODULE_LICENSE("GPL");
