/* SPDX-License-Identifier: GPL-2.0 */
/* What hooking an unpatched kernel needs to know of x86-64. */
#ifndef _LTT_ARCH_HOOKS_H
#define _LTT_ARCH_HOOKS_H

#include <asm/ptrace.h>
#include <asm/text-patching.h>
#include <asm/vsyscall.h>

#include "compat.h"

/* Before "sys_NAME": for the native ABI, and for 32-bit tasks. */
#define LTT_SYSCALL_PREFIXES	PARAMS("__x64_", "__ia32_")

/* What delivers signals on the way to user mode. */
#define LTT_SIGNAL_FUNCTION	"arch_do_signal_or_restart"

/* A new thread, and one that the kernel has made exec, passes sys_exit. */
#define LTT_BIRTH_FIRES_EXIT	1

/* A legacy vsyscall is emulated in a page fault. It passes seccomp, but is no syscall. */
#define ltt_is_vsyscall(address)	(((address) & PAGE_MASK) == VSYSCALL_ADDR)

/* At a function's first instruction. */
#define ltt_return_address(regs)	(*(unsigned long *)(regs)->sp)

#define LTT_CODE_ALIGN		1
#define LTT_CALL_SIZE		CALL_INSN_SIZE

/* Where a direct call or jump at @address leads, or 0. Data may look like one too. */
static inline unsigned long ltt_call_target(unsigned long address)
{
	const u8 *code = (const u8 *)address;

	if (*code != CALL_INSN_OPCODE && *code != JMP32_INSN_OPCODE)
		return 0;
	return address + LTT_CALL_SIZE + get_unaligned((const s32 *)(code + 1));
}

#endif /* _LTT_ARCH_HOOKS_H */
