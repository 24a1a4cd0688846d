// SPDX-License-Identifier: GPL-2.0
/* The tables of syscall names, which the Makefile generates, and look-ups in them. */
#include "syscalls.h"

#define ABI_LABEL(abi, name)	{ abi, name },

const struct ltt_label ltt_abis[LTT_NR_ABIS + 1] = { LTT_FOR_EACH_ABI(ABI_LABEL) };

const struct ltt_label ltt_syscalls[LTT_NR_ABIS][LTT_SYSCALL_SLOTS] = {
#include "syscall_names.h"
};

#define for_each_abi_syscall(abi, call)					\
	for (call = ltt_syscalls[abi]; call->name; call++)

#define for_each_syscall(abi, call)					\
	for ((abi) = 0; (abi) < LTT_NR_ABIS; (abi)++)			\
		for_each_abi_syscall(abi, call)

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

	for_each_abi_syscall(abi, call)
		if (call->value == id)
			return call->name;
	return "";
}
