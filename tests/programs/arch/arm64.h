/* SPDX-License-Identifier: GPL-2.0 */
/* arm64. See arch.h. */
#define ABI			"arm64"
#define GATES			OWN_GATE(call_by_svc, 0)
#define INVALID_NUMBERS		1000, 65535, 65536, 0x3fffffff, -1, INT_MIN
#define FORCED_O_LARGEFILE	0400000
#define SLOW_PATH		"syscall_kernel_trace_enter"
#define ILLEGAL_INSTRUCTION	"udf #0"
#define RESULT_REGISTER		0
#define CONTEXT_RESULT(context)	((context)->uc_mcontext.regs[0])

static inline long call_by_svc(long number, const long *args, unsigned long *ip)
{
	register long x0 asm("x0") = args[0], x1 asm("x1") = args[1], x2 asm("x2") = args[2];
	register long x3 asm("x3") = args[3], x4 asm("x4") = args[4], x5 asm("x5") = args[5];
	register long x8 asm("x8") = number;

	asm volatile("svc #0\n1: adr %1, 1b"
		     : "+r"(x0), "=r"(*ip)
		     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
		     : "memory");
	return x0;
}

static inline long set_syscall_number(pid_t pid, int number)
{
	return ptrace(PTRACE_SETREGSET, pid, NT_ARM_SYSTEM_CALL,
		      &(struct iovec){ &number, sizeof(number) });
}

static inline void spin(unsigned long rounds)
{
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
}

static inline void call_repeatedly(unsigned long rounds)
{
	asm volatile("1: mov x8, %1; svc #0; subs %0, %0, #1; b.ne 1b"
		     : "+r"(rounds) : "i"(SYS_getppid) : "x0", "x8", "cc", "memory");
}
