/* SPDX-License-Identifier: GPL-2.0 */
/* syscall_registers, for the probe that writes it together with a call's entry. */
#ifndef _LTT_REGISTERS_H
#define _LTT_REGISTERS_H

#include "buffer/stream.h"

/* Each of these ends with pair_end(@flags), so that its caller can jump to it. */
void ltt_write_registers(struct ltt_stream *stream, struct pt_regs *regs, long id,
			 unsigned long flags);
/* Right after the fast path has written the entry of a native call that has a slot. */
void ltt_append_registers(struct ltt_stream *stream, struct pt_regs *regs, long id,
			  unsigned long flags);

#endif /* _LTT_REGISTERS_H */
