/* SPDX-License-Identifier: GPL-2.0 */
/* A seccomp filter of one rule. */
#ifndef DENY_H
#define DENY_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>

#include "truth.h"

#define SYSCALL_NUMBER	offsetof(struct seccomp_data, nr)
/* Its lower half. */
#define FIRST_ARGUMENT	(offsetof(struct seccomp_data, args) + 4 * (BYTE_ORDER == BIG_ENDIAN))

static inline void deny_if_word(unsigned int offset, unsigned int value, unsigned int action)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(rules), rules };

	must(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program));
}

#endif /* DENY_H */
