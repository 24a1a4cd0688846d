/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What workloads know of the instruction set. Its header defines:
 *
 * ABI			the label of this program's own syscalls
 * GATES		the ways in which it can make one, its own first
 * INVALID_NUMBERS	some that fail with ENOSYS
 * FORCED_O_LARGEFILE	what the kernel adds to the flags of each open
 * SLOW_PATH		the kernel's function that TIF_KERNEL_TRACE sends a call to
 * ILLEGAL_INSTRUCTION	one that raises SIGILL
 * RESULT_REGISTER	the index of a call's result in NT_PRSTATUS
 * CONTEXT_RESULT()	the same register in a signal's context
 * ARGUMENT_REGISTER	the index of its first argument, if that is another register
 * set_syscall_number()	changes the call that a tracee is stopped at
 * spin()		a loop of exactly two instructions
 * call_repeatedly()	a loop of exactly four, one of which is getppid
 *
 * It may also override the defaults in calls.h.
 */
#ifndef ARCH_H
#define ARCH_H

#include <elf.h>
#include <limits.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>

struct gate {
	const char *abi;
	/* Takes six arguments. Gives -errno, and the address after the instruction. */
	long (*call)(long number, const long *args, unsigned long *ip);
	long first_number;
	long getpid, openat, ppoll;
};

#define OWN_GATE(call, first)	{ ABI, call, first, SYS_getpid, SYS_openat, SYS_ppoll }

static inline long poke_register(pid_t pid, int index, long value)
{
	long registers[64];
	struct iovec set = { registers, sizeof(registers) };

	if (ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &set))
		return -1;
	registers[index] = value;
	return ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &set);
}

#if defined(__x86_64__)
#include "x86_64.h"
#elif defined(__i386__)
#include "i386.h"
#elif defined(__aarch64__)
#include "arm64.h"
#elif defined(__arm__)
#include "arm.h"
#elif defined(__riscv)
#include "riscv64.h"
#elif defined(__s390x__)
#include "s390x.h"
#elif defined(__powerpc64__)
#include "ppc64.h"
#else
#error "tests/programs/arch has no header for this architecture"
#endif

#ifndef ARGUMENT_REGISTER
#define ARGUMENT_REGISTER	RESULT_REGISTER
#endif

#include "calls.h"

#endif /* ARCH_H */
