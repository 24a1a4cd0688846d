/* SPDX-License-Identifier: GPL-2.0 */
/* arm, on its own kernel or on arm64's. Debian compiles for Thumb. See arch.h. */
#define ABI			"arm"
/* Above the private calls, a number raises SIGILL. */
#define INVALID_NUMBERS		1000, 65535, 65536, __ARM_NR_BASE + 0x7ff
#define FORCED_O_LARGEFILE	0
#define SLOW_PATH		"kernel_trace_syscall_entry"
#define ILLEGAL_INSTRUCTION	"udf #0"
#define RESULT_REGISTER		0
#define CONTEXT_RESULT(context)	((context)->uc_mcontext.arm_r0)
/* A pair starts at an even register, and in each call that we use it would not. */
#define WIDE(value)		0, (long)(value), (long)((long long)(value) >> 32)

#define GATES								\
	OWN_GATE(call_as_thumb, 0), OWN_GATE(call_as_thumb, __ARM_NR_BASE), \
	OWN_GATE(call_as_arm, 0)

/* r7 may be Thumb's frame pointer, so the compiler cannot be asked to load it. */
#define DEFINE_GATE(set)						\
static __attribute__((target(#set), noinline, unused))			\
long call_as_##set(long number, const long *args, unsigned long *ip)	\
{									\
	register long r0 asm("r0") = args[0], r1 asm("r1") = args[1];	\
	register long r2 asm("r2") = args[2], r3 asm("r3") = args[3];	\
	register long r4 asm("r4") = args[4], r5 asm("r5") = args[5];	\
	register long r6 asm("r6") = number;				\
									\
	asm volatile("mov ip, r7; mov r7, r6; svc #0; 1: mov r7, ip; adr r6, 1b" \
		     : "+r"(r0), "+r"(r6)				\
		     : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5)	\
		     : "ip", "memory");					\
	*ip = r6;							\
	return r0;							\
}

DEFINE_GATE(thumb)
DEFINE_GATE(arm)

static inline long set_syscall_number(pid_t pid, int number)
{
	return ptrace(PTRACE_SET_SYSCALL, pid, 0, number);
}

static inline void spin(unsigned long rounds)
{
	asm volatile("1: subs %0, #1; bne 1b" : "+r"(rounds) : : "cc");
}

static inline void call_repeatedly(unsigned long rounds)
{
	register unsigned long r1 asm("r1") = rounds;

	asm volatile("mov ip, r7; 1: movs r7, %1; svc #0; subs %0, #1; bne 1b; mov r7, ip"
		     : "+r"(r1) : "i"(SYS_getppid) : "r0", "ip", "cc", "memory");
}
