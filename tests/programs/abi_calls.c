// SPDX-License-Identifier: GPL-2.0
/*
 * abi_calls [PROGRAM [ARGUMENT...]]
 *
 * Makes every syscall of x86-64's three ABIs, all from a 64-bit process and
 * all refused by seccomp, and then some that are real. Executes PROGRAM last.
 */
#include <sys/mman.h>

#include "deny.h"

#define NUMBERS		600
#define REFUSE		0x600dbad

/* From the i386 table. */
#define I386_OPEN	5
#define I386_GETPID	20

static void call_64(const char *abi, long number, const long *args)
{
	register long r10 asm("r10") = args[3], r8 asm("r8") = args[4], r9 asm("r9") = args[5];
	long ret, ip;

	asm volatile("syscall"
		     : "=a"(ret), "=c"(ip)
		     : "a"(number), "D"(args[0]), "S"(args[1]), "d"(args[2]),
		       "r"(r10), "r"(r8), "r"(r9)
		     : "r11", "memory");
	note("call abi=%s id=%ld ip=%ld ret=%ld", abi, number, ip, ret);
}

static void call_32(long number, const long *args)
{
	long ret, ip;

	asm volatile("mov %%rbp, %%r12; mov %[last], %%rbp; int $0x80\n"
		     "1: mov %%r12, %%rbp; lea 1b(%%rip), %[ip]"
		     : "=a"(ret), [ip] "=r"(ip)
		     : "a"(number), "b"(args[0]), "c"(args[1]), "d"(args[2]), "S"(args[3]),
		       "D"(args[4]), [last] "r"(args[5])
		     : "r12", "memory");
	note("call abi=i386 id=%ld ip=%ld ret=%ld", number, ip, ret);
}

int main(int argc, char **argv)
{
	long args[6], number;
	int i;

	/* Each has all eight bytes in use, and only seccomp ever sees them. */
	for (i = 0; i < 6; i++)
		args[i] = 0x8070605040302010 + i * 0x0101010101010101;
	args[0] = (args[0] & ~0xffffffffL) | REFUSE;
	for (i = 0; i < 6; i++)
		note("argument value=%lu", args[i]);
	note("process pid=%d", getpid());
	deny_if(args[0], REFUSE, SECCOMP_RET_ERRNO | EDOM);

	for (number = 0; number < NUMBERS; number++) {
		call_64("x86_64", number, args);
		call_64("x32", number | __X32_SYSCALL_BIT, args);
		call_32(number, args);
	}

	/* A static program's strings have 32-bit addresses. */
	args[0] = (long)"by int 0x80";
	args[1] = O_CREAT;
	args[2] = 0600;
	call_32(I386_OPEN, args);
	call_32(I386_GETPID, args);
	call_64("x32", SYS_getpid | __X32_SYSCALL_BIT, args);

	if (argc > 1)
		must(execvp(argv[1], argv + 1));
	return 0;
}
