/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_SYSCALL_H
#define LTTREPORT_SYSCALL_H

#include "util.h"

/* There is one of these for each name in each ABI, and it is never freed. */
struct syscall {
	const char *name;
	const char *abi;
	unsigned int index;	/* small, for reports to index arrays with */
	bool has_result;	/* sigreturn gives back a register instead */
	bool gives_address;
	bool multiplexes;	/* its first argument chooses among several calls */
	bool has_lasting_effect;	/* on files or mappings, and may have no event for it */
};

const struct syscall *syscall_intern(const char *abi, const char *name);

#endif /* LTTREPORT_SYSCALL_H */
