/* SPDX-License-Identifier: GPL-2.0 */
/* What hooking an unpatched kernel needs to know of arm64. */
#ifndef _LTT_ARCH_HOOKS_H
#define _LTT_ARCH_HOOKS_H

#include <asm/insn.h>
#include <asm/ptrace.h>

#define LTT_SYSCALL_PREFIXES	"__arm64_"
#define LTT_SIGNAL_FUNCTION	PARAMS("do_signal", "arch_do_signal_or_restart")
#define LTT_BIRTH_FIRES_EXIT	0

#define ltt_is_vsyscall(address)	false
#define ltt_return_address(regs)	procedure_link_pointer(regs)

#define LTT_CODE_ALIGN		AARCH64_INSN_SIZE
#define LTT_CALL_SIZE		AARCH64_INSN_SIZE

static inline unsigned long ltt_call_target(unsigned long address)
{
	u32 instruction = le32_to_cpup((const __le32 *)address);

	if (!aarch64_insn_is_bl(instruction) && !aarch64_insn_is_b(instruction))
		return 0;
	return address + sign_extend64(instruction, 25) * AARCH64_INSN_SIZE;
}

#endif /* _LTT_ARCH_HOOKS_H */
