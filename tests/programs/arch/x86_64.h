/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64, where one process can use all three ABIs. See arch.h. */
#define ABI			"x86_64"
#define INVALID_NUMBERS		1000, 65535, 65536, 0x3fffffff, -1, INT_MIN
#define FORCED_O_LARGEFILE	0100000
#define SLOW_PATH		"syscall_kernel_trace_enter"
#define ILLEGAL_INSTRUCTION	"ud2"
#define RESULT_REGISTER		10
#define ARGUMENT_REGISTER	14
#define CONTEXT_RESULT(context)	((context)->uc_mcontext.gregs[REG_RAX])

#define X32(number)		(__X32_SYSCALL_BIT | (number))
#define GATES								\
	OWN_GATE(call_by_syscall, 0),					\
	{ "x32", call_by_syscall, X32(0), X32(SYS_getpid), X32(SYS_openat), X32(SYS_ppoll) }, \
	{ "i386", call_by_int80, 0, 20, 295, 309 }

static inline long call_by_syscall(long number, const long *args, unsigned long *ip)
{
	register long r10 asm("r10") = args[3], r8 asm("r8") = args[4], r9 asm("r9") = args[5];

	asm volatile("syscall"
		     : "+a"(number), "=c"(*ip)
		     : "D"(args[0]), "S"(args[1]), "d"(args[2]), "r"(r10), "r"(r8), "r"(r9)
		     : "r11", "memory");
	return number;
}

static inline long call_by_int80(long number, const long *args, unsigned long *ip)
{
	asm volatile("mov %%rbp, %%r12; mov %[last], %%rbp; int $0x80\n"
		     "1: mov %%r12, %%rbp; lea 1b(%%rip), %[ip]"
		     : "+a"(number), [ip] "=r"(*ip)
		     : "b"(args[0]), "c"(args[1]), "d"(args[2]), "S"(args[3]), "D"(args[4]),
		       [last] "r"(args[5])
		     : "r12", "memory");
	return number;
}

static inline long set_syscall_number(pid_t pid, int number)
{
	return poke_register(pid, 15, number);
}

static inline void spin(unsigned long rounds)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds));
}

static inline void call_repeatedly(unsigned long rounds)
{
	asm volatile("1: mov %1, %%eax; syscall; dec %0; jnz 1b"
		     : "+r"(rounds) : "i"(SYS_getppid) : "rax", "rcx", "r11", "memory");
}
