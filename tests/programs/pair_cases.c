// SPDX-License-Identifier: GPL-2.0
/*
 * Syscalls that do not simply enter and return, each case in its own process.
 *
 * A thread's part in a case starts with getpgrp(), and from there on it makes
 * no call but those that are written here.
 */
#include <poll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "deny.h"

static const char *current_case;
static int ends[2];
static char byte;

static void begin_as(const char *role)
{
	note("thread case=%s role=%s tid=%d", current_case, role, gettid());
	syscall(SYS_getpgrp);
}

static void begin(void)
{
	begin_as("main");
}

static void handle(int sig, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags };

	must(sigaction(sig, &action, NULL));
}

#define HANDLER(name)							\
	static void name(__attribute__((unused)) int sig,		\
			 __attribute__((unused)) siginfo_t *info,	\
			 __attribute__((unused)) void *context)

HANDLER(do_nothing)
{
}

static void denied(unsigned int action)
{
	deny_if(nr, SYS_getuid, action);
	begin();
	syscall(SYS_getuid);
}

static void seccomp_errno(void)
{
	denied(SECCOMP_RET_ERRNO | EACCES);
}

static void seccomp_trap(void)
{
	handle(SIGSYS, do_nothing, 0);
	denied(SECCOMP_RET_TRAP);
}

static void seccomp_kill(void)
{
	denied(SECCOMP_RET_KILL_PROCESS);
}

static void *die_alone(void *unused)
{
	denied(SECCOMP_RET_KILL_THREAD);
	return unused;
}

static void seccomp_kill_thread(void)
{
	pthread_join(start_thread(die_alone, NULL), NULL);
}

/* Starts a child that will call getuid() and exit with the result. */
static pid_t stop_at_getuid(void)
{
	pid_t pid = must(fork());

	if (!pid) {
		must(ptrace(PTRACE_TRACEME, 0, 0, 0));
		begin();
		/* A stop that is no syscall. */
		asm volatile("int3");
		_exit(syscall(SYS_getuid));
	}
	await_child(pid);
	return pid;
}

static void resume(int request, pid_t pid)
{
	must(ptrace(request, pid, 0, 0));
	await_child(pid);
}

#define poke(pid, reg, value)						\
	must(ptrace(PTRACE_POKEUSER, pid, offsetof(struct user_regs_struct, reg), value))

static void ptrace_number(void)
{
	pid_t pid = stop_at_getuid();

	resume(PTRACE_SYSCALL, pid);
	poke(pid, orig_rax, SYS_gettid);
	resume(PTRACE_CONT, pid);
}

static void ptrace_result(void)
{
	pid_t pid = stop_at_getuid();

	resume(PTRACE_SYSCALL, pid);
	note("stop time=%lld", now());
	resume(PTRACE_SYSCALL, pid);
	note("stop time=%lld", now());
	poke(pid, rax, 42);
	resume(PTRACE_CONT, pid);
}

static void ptrace_sysemu(void)
{
	pid_t pid = stop_at_getuid();

	resume(PTRACE_SYSEMU, pid);
	poke(pid, rax, 43);
	resume(PTRACE_CONT, pid);
}

static volatile char selector;

HANDLER(emulate)
{
	selector = SYSCALL_DISPATCH_FILTER_ALLOW;
	((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = 44;
}

static void user_dispatch(void)
{
	handle(SIGSYS, emulate, 0);
	must(prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &selector));
	begin();
	selector = SYSCALL_DISPATCH_FILTER_BLOCK;
	syscall(SYS_getuid);
}

static void sigreturn_register(void)
{
	handle(SIGTRAP, do_nothing, 0);
	begin();
	asm volatile("int3" : : "a"(-0x123456789abcL));
}

HANDLER(feed_pipe)
{
	syscall(SYS_write, ends[1], &byte, 1);
}

static pid_t block_in_read(int flags)
{
	pid_t pid;

	handle(SIGUSR1, feed_pipe, flags);
	pid = must(fork());
	if (!pid) {
		begin();
		syscall(SYS_read, ends[0], &byte, 1);
		_exit(0);
	}
	await_blocked(pid, SYS_read);
	return pid;
}

static void restart(void)
{
	must(kill(block_in_read(SA_RESTART), SIGUSR1));
}

static void interrupted(void)
{
	must(kill(block_in_read(0), SIGUSR1));
}

static void restart_block(void)
{
	struct pollfd readable = { ends[0], POLLIN, 0 };
	pid_t pid = must(fork());

	if (!pid) {
		begin();
		syscall(SYS_poll, &readable, 1, -1);
		return;
	}
	await_blocked(pid, SYS_poll);
	must(kill(pid, SIGSTOP));
	await_child(pid);
	must(write(ends[1], &byte, 1));
	must(kill(pid, SIGCONT));
}

static void first_return(void)
{
	begin();
	if (!syscall(SYS_fork))
		_exit(0);
	if (!vfork())
		_exit(0);
}

static volatile pid_t bystander_tid;

static void *stand_by(void *unused)
{
	begin_as("other");
	bystander_tid = syscall(SYS_gettid);
	syscall(SYS_pause);
	return unused;
}

static void exit_group(void)
{
	start_thread(stand_by, NULL);
	while (!bystander_tid)
		usleep(1000);
	await_blocked(bystander_tid, SYS_pause);
	begin();
}

static void *exec_from_here(void *unused)
{
	await_blocked(getpid(), SYS_pause);
	begin_as("other");
	must(execl("/proc/self/exe", "pair_cases", "--exit", NULL));
	return unused;
}

static void exec_in_thread(void)
{
	start_thread(exec_from_here, NULL);
	begin();
	syscall(SYS_pause);
}

static void invalid_numbers(void)
{
	static const long numbers[] = { 400, 65535, 65536, 0x3fffffff, -1, INT_MIN };
	unsigned int i;

	begin();
	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		syscall(numbers[i]);
	/* The kernel reads only the lower half. */
	syscall(1L << 32 | SYS_getuid);
}

#define CASE(function)	{ #function, function }

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	CASE(seccomp_errno), CASE(seccomp_trap), CASE(seccomp_kill), CASE(seccomp_kill_thread),
	CASE(ptrace_number), CASE(ptrace_result), CASE(ptrace_sysemu), CASE(user_dispatch),
	CASE(sigreturn_register), CASE(restart), CASE(interrupted), CASE(restart_block),
	CASE(first_return), CASE(exit_group), CASE(exec_in_thread), CASE(invalid_numbers),
};

int main(int argc, __attribute__((unused)) char **argv)
{
	unsigned int i;

	if (argc > 1)
		_exit(0);
	/* So that a case's own children can be waited for too. */
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		current_case = cases[i].name;
		if (!must(fork())) {
			must(pipe(ends));
			cases[i].run();
			_exit(0);
		}
		while (wait(NULL) > 0)
			;
	}
	return 0;
}
