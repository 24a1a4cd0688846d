/* SPDX-License-Identifier: GPL-2.0 */
/* riscv64. See arch.h. */
#define ABI			"riscv64"
#define GATES			OWN_GATE(call_by_ecall, 0)
#define INVALID_NUMBERS		1000, 65535, 65536, 0x3fffffff, -1, INT_MIN
#define FORCED_O_LARGEFILE	0100000
#define SLOW_PATH		"syscall_kernel_trace_enter"
#define ILLEGAL_INSTRUCTION	"unimp"
#define RESULT_REGISTER		10
#define CONTEXT_RESULT(context)	((context)->uc_mcontext.__gregs[10])
#define RENAMEAT(...)		renameat2, __VA_ARGS__, 0

static inline long call_by_ecall(long number, const long *args, unsigned long *ip)
{
	register long a0 asm("a0") = args[0], a1 asm("a1") = args[1], a2 asm("a2") = args[2];
	register long a3 asm("a3") = args[3], a4 asm("a4") = args[4], a5 asm("a5") = args[5];
	register long a7 asm("a7") = number;

	asm volatile("ecall; auipc %1, 0"
		     : "+r"(a0), "=r"(*ip)
		     : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a7)
		     : "memory");
	return a0;
}

static inline long set_syscall_number(pid_t pid, int number)
{
	return poke_register(pid, 17, number);
}

static inline void spin(unsigned long rounds)
{
	asm volatile("1: addi %0, %0, -1; bnez %0, 1b" : "+r"(rounds));
}

static inline void call_repeatedly(unsigned long rounds)
{
	asm volatile("1: li a7, %1; ecall; addi %0, %0, -1; bnez %0, 1b"
		     : "+r"(rounds) : "i"(SYS_getppid) : "a0", "a7", "memory");
}
