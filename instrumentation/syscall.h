/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The outer pair. Its probes keep TIF_KERNEL_TRACE set on every thread, and
 * are written out in probes/common/syscall.c, with narrow records for common values.
 */

LTT_EVENT_FN(kernel_arch_syscall_entry, ltt_flag_get, ltt_flag_put,
	TP_PROTO(struct pt_regs *regs, long id),
	TP_ARGS(regs, id),
	ltt_int(s32, syscall_id, ltt_syscall_id(id)),
	ltt_hex(u64, ip, instruction_pointer(regs)),
	ltt_int(u8, abi, ltt_syscall_abi(current, id)))

LTT_EVENT_FN(kernel_arch_syscall_exit, ltt_flag_get, ltt_flag_put,
	TP_PROTO(long ret),
	TP_ARGS(ret),
	ltt_int(s64, ret, ret))
