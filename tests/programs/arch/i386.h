/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's 32-bit tasks, of which only some workloads are built. See arch.h. */
#define ABI			"i386"
#define GATES			OWN_GATE(call_by_int80, 0)
#define INVALID_NUMBERS		1000, 65535, 65536, 0x3fffffff, -1, INT_MIN
#define FORCED_O_LARGEFILE	0
#define RESULT_REGISTER		6
#define ARGUMENT_REGISTER	0
#define CONTEXT_RESULT(context)	((context)->uc_mcontext.gregs[REG_EAX])
#define WIDE(value)		(long)(value), (long)((long long)(value) >> 32)

/* No register is left for the sixth argument, so it comes by way of the array. */
static inline long call_by_int80(long number, const long *args, unsigned long *ip)
{
	unsigned long ebx = (unsigned long)args;

	asm volatile("push %%ebp; mov 20(%%ebx), %%ebp; mov (%%ebx), %%ebx; int $0x80\n"
		     "1: pop %%ebp; mov $1b, %%ebx"
		     : "+a"(number), "+b"(ebx)
		     : "c"(args[1]), "d"(args[2]), "S"(args[3]), "D"(args[4])
		     : "memory");
	*ip = ebx;
	return number;
}

static inline long set_syscall_number(pid_t pid, int number)
{
	return poke_register(pid, 11, number);
}
