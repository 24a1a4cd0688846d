// SPDX-License-Identifier: GPL-2.0
/* Makes every syscall once, under a filter that lets none of them do anything. */
#include <errno.h>

#include "deny.h"

#define LAST_CALL	450
/* The kernel keeps x86's numbers from here to 423 for itself, and seccomp lets some of them by. */
#define FIRST_RESERVED	335
#define LAST_RESERVED	423
#define LEAVE		42

int main(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, FIRST_ARGUMENT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, LEAVE, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
	};

	must(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
		     &(struct sock_fprog){ ARRAY_SIZE(rules), rules }));
	for (long number = 0; number <= LAST_CALL; number++)
		if (number < FIRST_RESERVED || number > LAST_RESERVED)
			syscall(number, 0L, 0L, 0L, 0L, 0L, 0L);
	_exit(LEAVE);
}
