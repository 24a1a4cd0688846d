// SPDX-License-Identifier: GPL-2.0
/* The names of x86's syscalls. The Makefile generates the lists. */
#include "syscalls.h"

const struct ltt_label ltt_abis[LTT_NR_ABIS + 1] = {
	{ LTT_ABI_X86_64, "x86_64" },
	{ LTT_ABI_I386, "i386" },
	{ LTT_ABI_X32, "x32" },
};

const struct ltt_label ltt_syscalls[LTT_NR_ABIS][LTT_SYSCALL_SLOTS] = {
	[LTT_ABI_X86_64] = {
#include "names_64.h"
	},
	[LTT_ABI_I386] = {
#include "names_32.h"
	},
	[LTT_ABI_X32] = {
#include "names_x32.h"
	},
};
