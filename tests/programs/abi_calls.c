// SPDX-License-Identifier: GPL-2.0
/*
 * abi_calls [PROGRAM [ARGUMENT...]]
 *
 * Makes every syscall through each gate that the process has, all refused by
 * seccomp, and then two that are real. Executes PROGRAM last.
 */
#include "deny.h"

#define NUMBERS		600
#define REFUSE		0x600dbad

static const struct gate gates[] = { GATES };

static void call(const char *kind, const struct gate *gate, long number, const long *args)
{
	unsigned long ip;
	long ret = gate->call(number, args, &ip);

	note("call kind=%s abi=%s id=%ld ip=%lu ret=%ld", kind, gate->abi, number, ip, ret);
}

/* On x86-64, the two calls of the uprobe trampolines pass any filter. */
static bool evades_seccomp(const struct gate *gate, long number)
{
	return !strcmp(gate->abi, "x86_64") && (number == 335 || number == 336);
}

int main(int argc, char **argv)
{
	/* A static program's strings have 32-bit addresses. */
	const long open_args[6] = { AT_FDCWD, (long)"through a gate", O_CREAT, 0600 };
	const struct gate *gate;
	long args[6], number;
	int i;

	/* Each has all its bytes in use, and only seccomp ever sees them. */
	for (i = 0; i < 6; i++)
		args[i] = 0x80706050c0302010 + i * 0x0101010101010101;
	args[0] = (args[0] & ~0xffffffffUL) | REFUSE;
	for (i = 0; i < 6; i++)
		note("argument value=%lu", args[i]);
	note("process pid=%d", getpid());
	deny_if_word(FIRST_ARGUMENT, REFUSE, SECCOMP_RET_ERRNO | EDOM);

	for (gate = gates; gate < gates + ARRAY_SIZE(gates); gate++) {
		for (number = 0; number < NUMBERS; number++)
			if (!evades_seccomp(gate, number))
				call("refused", gate, gate->first_number + number, args);
		call("openat", gate, gate->openat, open_args);
		call("getpid", gate, gate->getpid, open_args);
	}

	if (argc > 1)
		must(execvp(argv[1], argv + 1));
	return 0;
}
