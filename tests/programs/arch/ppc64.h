/* SPDX-License-Identifier: GPL-2.0 */
/* ppc64, from POWER9 on, which has scv as well as sc. See arch.h. */
#define ABI			"ppc64"
#define GATES			OWN_GATE(call_by_sc, 0), OWN_GATE(call_by_scv, 0)
#define INVALID_NUMBERS		1000, 65535, 65536, 0x3fffffff, -1, INT_MIN
#define FORCED_O_LARGEFILE	0200000
#define SLOW_PATH		"do_syscall_trace_enter"
#define ILLEGAL_INSTRUCTION	".long 0"
#define RESULT_REGISTER		3
#define CONTEXT_RESULT(context)	((context)->uc_mcontext.gp_regs[3])
#define SCV			".machine push; .machine power9; scv 0; .machine pop"

#define CLOBBERED							\
	"r9", "r10", "r11", "r12", "cr0", "cr1", "cr5", "cr6", "cr7", "ctr", "xer", "lr", "memory"

/* Branching to the next instruction is how to learn its address. */
#define DEFINE_GATE(name, call, negate)					\
static inline long call_by_##name(long number, const long *args, unsigned long *ip) \
{									\
	register long r3 asm("r3") = args[0], r4 asm("r4") = args[1];	\
	register long r5 asm("r5") = args[2], r6 asm("r6") = args[3];	\
	register long r7 asm("r7") = args[4], r8 asm("r8") = args[5];	\
	register long r0 asm("r0") = number;				\
									\
	asm volatile(call "; bl 1f; 1: mflr 0; " negate			\
		     : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5), "+r"(r6), "+r"(r7), "+r"(r8) \
		     : : CLOBBERED);					\
	*ip = r0 - 4;							\
	return r3;							\
}

/* After sc, an error is positive and has a bit of the condition register. */
DEFINE_GATE(sc, "sc", "bns 2f; neg 3, 3; 2:")
DEFINE_GATE(scv, SCV, "")

static inline long set_syscall_number(pid_t pid, int number)
{
	return poke_register(pid, 0, number);
}

static inline void spin(unsigned long rounds)
{
	asm volatile("1: addic. %0, %0, -1; bne 1b" : "+r"(rounds) : : "cr0", "xer");
}

/* By scv, as the C library does. The way in by sc is longer. */
static inline void call_repeatedly(unsigned long rounds)
{
	asm volatile("1: li 0, %1; " SCV "; addic. %0, %0, -1; bne 1b"
		     : "+r"(rounds) : "i"(SYS_getppid)
		     : "r0", "r3", "r4", "r5", "r6", "r7", "r8", CLOBBERED);
}
