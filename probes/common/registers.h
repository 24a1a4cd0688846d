/* SPDX-License-Identifier: GPL-2.0 */
/* syscall_registers, for the probe that writes it together with a call's entry. */
#ifndef _LTT_REGISTERS_H
#define _LTT_REGISTERS_H

#include "buffer/stream.h"
#include "schema/prototypes.h"

/* For a native call that has a slot. */
static __always_inline unsigned int ltt_register_count(unsigned long id)
{
	/* Against speculation past the caller's check; cheaper than array_index_nospec(). */
	OPTIMIZER_HIDE_VAR(id);
	return ltt_register_counts[id % LTT_REGISTER_COUNTS];
}

/* Each of these ends with pair_end(@flags), so that its caller can jump to it. */
void ltt_write_registers(struct ltt_stream *stream, struct pt_regs *regs, long id,
			 unsigned long flags);
/* Right after the fast path has written the entry of a native call with @count arguments. */
void ltt_append_registers(struct ltt_stream *stream, struct pt_regs *regs, unsigned int count,
			  unsigned long flags);
void ltt_append_registers_in_context(struct ltt_stream *stream, struct pt_regs *regs,
				     unsigned int count, unsigned long flags);

#endif /* _LTT_REGISTERS_H */
