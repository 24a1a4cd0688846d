// SPDX-License-Identifier: GPL-2.0
/*
 * Syscalls that do not simply enter and return, each case in its own process.
 *
 * A thread's part in a case starts with getppid(), and from there on it makes
 * no call but those that are written here.
 */
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "deny.h"

static const struct gate gates[] = { GATES };
static const char *current_case;
static int ends[2];
static char byte;

static struct {
	long result;		/* of the case's last call(), as its caller saw it */
	int futex;
} *shared;

static long call_with(long number, const long *args)
{
	unsigned long ip;

	return shared->result = gates[0].call(number, args, &ip);
}

#define call(number, ...)	call_with(number, (long[6]) { __VA_ARGS__ })

static void begin_as(const char *role)
{
	note("thread case=%s role=%s tid=%d", current_case, role, gettid());
	syscall(SYS_getppid);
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

/*
 * A call that is rolled back leaves its number in the result's register on
 * x86, and its first argument elsewhere. Here and below, they are the same.
 */
static void denied(unsigned int action)
{
	deny_if_word(SYSCALL_NUMBER, SYS_getpid, action);
	begin();
	call(SYS_getpid, SYS_getpid);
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

static void resume(int request, pid_t pid)
{
	must(ptrace(request, pid, 0, 0));
	await_child(pid);
}

/* Starts a child, and stops it when its next call will be getpid(). */
static pid_t stop_before_getpid(void)
{
	pid_t pid = must(fork());

	if (!pid) {
		note("thread case=%s role=main tid=%d", current_case, gettid());
		must(ptrace(PTRACE_TRACEME, 0, 0, 0));
		kill(getpid(), SIGSTOP);
		syscall(SYS_getppid);
		call(SYS_getpid);
		_exit(0);
	}
	await_child(pid);
	resume(PTRACE_SYSCALL, pid);
	resume(PTRACE_SYSCALL, pid);
	return pid;
}

static void ptrace_number(void)
{
	pid_t pid = stop_before_getpid();

	resume(PTRACE_SYSCALL, pid);
	must(set_syscall_number(pid, SYS_sched_yield));
	resume(PTRACE_CONT, pid);
}

static void ptrace_result(void)
{
	pid_t pid = stop_before_getpid();

	resume(PTRACE_SYSCALL, pid);
	note("stop time=%lld", now());
	resume(PTRACE_SYSCALL, pid);
	note("stop time=%lld", now());
	must(poke_register(pid, RESULT_REGISTER, 42));
	resume(PTRACE_CONT, pid);
}

#ifdef PT_SYSEMU
static void ptrace_sysemu(void)
{
	pid_t pid = stop_before_getpid();

	resume(PTRACE_SYSEMU, pid);
	must(poke_register(pid, RESULT_REGISTER, 43));
	resume(PTRACE_CONT, pid);
}
#endif

static volatile char selector;

HANDLER(emulate)
{
	selector = SYSCALL_DISPATCH_FILTER_ALLOW;
	CONTEXT_RESULT((ucontext_t *)context) = 44;
}

static void user_dispatch(void)
{
	handle(SIGSYS, emulate, 0);
	if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &selector))
		return;
	begin();
	selector = SYSCALL_DISPATCH_FILTER_BLOCK;
	call(SYS_getpid);
}

HANDLER(change_register)
{
	CONTEXT_RESULT((ucontext_t *)context) = LONG_MAX / 3;
}

static void sigreturn_register(void)
{
	pid_t pid = getpid();

	handle(SIGUSR1, change_register, 0);
	begin();
	call(SYS_kill, pid, SIGUSR1);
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
		must(dup2(ends[0], SYS_read));
		begin();
		call(SYS_read, SYS_read, (long)&byte, 1);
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

static void stop(pid_t pid)
{
	must(kill(pid, SIGSTOP));
	await_child(pid);
}

/* With no handler to run, arm does not even leave the kernel. */
static void restart_unhandled(void)
{
	pid_t pid = block_in_read(0);

	stop(pid);
	must(write(ends[1], &byte, 1));
	must(kill(pid, SIGCONT));
}

static void restart_block(void)
{
	struct timespec hour = { 3600, 0 };
	pid_t pid = must(fork());

	if (!pid) {
		begin();
		call(SYS_futex, (long)&shared->futex, FUTEX_WAIT, 0, (long)&hour);
		return;
	}
	await_blocked(pid, SYS_futex);
	stop(pid);
	shared->futex = 1;
	must(kill(pid, SIGCONT));
}

static void first_return(void)
{
	begin();
	if (!fork_with(0))
		_exit(0);
	if (!vfork())
		_exit(0);
}

static volatile pid_t bystander_tid;

static void *stand_by(void *unused)
{
	begin_as("other");
	bystander_tid = syscall(SYS_gettid);
	block_in_ppoll();
	return unused;
}

static void exit_group(void)
{
	start_thread(stand_by, NULL);
	while (!bystander_tid)
		usleep(1000);
	await_blocked(bystander_tid, SYS_ppoll);
	begin();
}

static void *exec_from_here(void *unused)
{
	await_blocked(getpid(), SYS_ppoll);
	begin_as("other");
	must(execl("/proc/self/exe", "pair_cases", "--exit", NULL));
	return unused;
}

static void exec_in_thread(void)
{
	start_thread(exec_from_here, NULL);
	begin();
	block_in_ppoll();
}

static void invalid_numbers(void)
{
	static const long numbers[] = { INVALID_NUMBERS };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		note("invalid number=%ld", numbers[i]);
	begin();
	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		call(numbers[i]);
}

/* Some kernels read only the lower half. */
static void wide_number(void)
{
	begin();
	call((long)(1LL << 32 | SYS_getpid));
}

#define CASE(function)	{ #function, function }

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	CASE(seccomp_errno), CASE(seccomp_trap), CASE(seccomp_kill), CASE(seccomp_kill_thread),
	CASE(ptrace_number), CASE(ptrace_result), CASE(user_dispatch), CASE(sigreturn_register),
	CASE(restart), CASE(interrupted), CASE(restart_unhandled), CASE(restart_block),
	CASE(first_return), CASE(exit_group), CASE(exec_in_thread), CASE(invalid_numbers),
	CASE(wide_number),
#ifdef PT_SYSEMU
	CASE(ptrace_sysemu),
#endif
};

int main(int argc, __attribute__((unused)) char **argv)
{
	unsigned int i;

	if (argc > 1)
		_exit(0);
	note("program abi=%s getpid=%d read=%d", ABI, SYS_getpid, SYS_read);
	shared = (void *)must(mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0));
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
		note("result case=%s ret=%ld", current_case, shared->result);
	}
	return 0;
}
