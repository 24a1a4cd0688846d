/* SPDX-License-Identifier: GPL-2.0 */
/* The names of syscalls, and sets of them. */
#ifndef _LTT_SYSCALLS_H
#define _LTT_SYSCALLS_H

#include <linux/bitmap.h>
#include <linux/nospec.h>

#include "event.h"
#include "port.h"

extern const struct ltt_label ltt_abis[LTT_NR_ABIS + 1];
extern const struct ltt_label ltt_syscalls[LTT_NR_ABIS][LTT_SYSCALL_SLOTS];

struct ltt_syscall_set {
	DECLARE_BITMAP(slots[LTT_NR_ABIS], LTT_SYSCALL_SLOTS);
};

/* Whether call @id of the current task is in @set. */
static inline bool ltt_syscall_set_has(const struct ltt_syscall_set *set, int id)
{
	unsigned int abi = ltt_syscall_abi(current, id);
	unsigned int slot = ltt_syscall_slot(abi, id);

	return slot < LTT_SYSCALL_SLOTS &&
	       test_bit(array_index_nospec(slot, LTT_SYSCALL_SLOTS), set->slots[abi]);
}

/* An index counts through the calls of every ABI in turn. */
unsigned int ltt_syscall_count(void);
const struct ltt_label *ltt_syscall_at(u64 index, unsigned int *abi);
int ltt_syscall_set_add(struct ltt_syscall_set *set, u64 index);
const char *ltt_syscall_name(unsigned int abi, int id);

#endif /* _LTT_SYSCALLS_H */
