// SPDX-License-Identifier: GPL-2.0
/* Look-ups in the tables of syscall names. */
#include "syscalls.h"

#define for_each_syscall(abi, call)					\
	for ((abi) = 0; (abi) < LTT_NR_ABIS; (abi)++)			\
		for (call = ltt_syscalls[abi]; call->name; call++)

unsigned int ltt_syscall_count(void)
{
	const struct ltt_label *call;
	unsigned int abi, count = 0;

	for_each_syscall(abi, call)
		count++;
	return count;
}

const struct ltt_label *ltt_syscall_at(u64 index, unsigned int *abi)
{
	const struct ltt_label *call;

	for_each_syscall(*abi, call)
		if (!index--)
			return call;
	return NULL;
}

int ltt_syscall_set_add(struct ltt_syscall_set *set, u64 index)
{
	unsigned int abi, slot;
	const struct ltt_label *call = ltt_syscall_at(index, &abi);

	if (!call)
		return -ENOENT;
	slot = ltt_syscall_slot(abi, call->value);
	if (WARN_ON_ONCE(slot >= LTT_SYSCALL_SLOTS))
		return -ERANGE;
	__set_bit(slot, set->slots[abi]);
	return 0;
}

/* "" if there is no such call. */
const char *ltt_syscall_name(unsigned int abi, int id)
{
	const struct ltt_label *call;

	for (call = ltt_syscalls[abi]; call->name; call++)
		if (call->value == id)
			return call->name;
	return "";
}
