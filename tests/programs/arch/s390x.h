/* SPDX-License-Identifier: GPL-2.0 */
/* s390x. See arch.h. */
#define ABI			"s390x"
#define GATES			OWN_GATE(call_by_svc, 0)
/* A number has 16 bits. */
#define INVALID_NUMBERS		1000, 65535
#define FORCED_O_LARGEFILE	0100000
#define SLOW_PATH		"syscall_kernel_trace_enter"
#define ILLEGAL_INSTRUCTION	".word 0"
/* The PSW's two words come first. */
#define RESULT_REGISTER		4
#define ARGUMENT_REGISTER	26
#define CONTEXT_RESULT(context)	((context)->uc_mcontext.gregs[2])
#define ACCEPT(...)		accept4, __VA_ARGS__, 0
#define MMAP(address, ...)	mmap, ((long []){ (long)(address), __VA_ARGS__ })

static inline long call_by_svc(long number, const long *args, unsigned long *ip)
{
	register long r2 asm("r2") = args[0], r3 asm("r3") = args[1], r4 asm("r4") = args[2];
	register long r5 asm("r5") = args[3], r6 asm("r6") = args[4], r7 asm("r7") = args[5];
	register long r1 asm("r1") = number;

	asm volatile("svc 0\n1: larl %1, 1b"
		     : "+d"(r2), "=d"(*ip)
		     : "d"(r1), "d"(r3), "d"(r4), "d"(r5), "d"(r6), "d"(r7)
		     : "memory");
	return r2;
}

static inline long set_syscall_number(pid_t pid, int number)
{
	return poke_register(pid, RESULT_REGISTER, number);
}

static inline void spin(unsigned long rounds)
{
	asm volatile("1: aghi %0, -1; jne 1b" : "+d"(rounds) : : "cc");
}

static inline void call_repeatedly(unsigned long rounds)
{
	asm volatile("1: lghi %%r1, %1; svc 0; aghi %0, -1; jne 1b"
		     : "+d"(rounds) : "i"(SYS_getppid) : "r1", "r2", "cc", "memory");
}
