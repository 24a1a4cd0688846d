// SPDX-License-Identifier: GPL-2.0
/*
 * sleepers START STOP
 *
 * Runs the command START while children are blocked in read(), ends each one's
 * call in another way, and runs STOP.
 */
#include "truth.h"

static int ends[2];

static void do_nothing(__attribute__((unused)) int sig)
{
}

static pid_t put_to_sleep(const char *fate)
{
	pid_t pid = must(fork());
	char data[8];

	if (!pid)
		_exit(syscall(SYS_read, ends[0], data, 7L) < 0 ? errno : 0);
	await_blocked(pid, SYS_read);
	note("sleeper fate=%s pid=%d", fate, pid);
	return pid;
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = do_nothing };
	pid_t fed, interrupted, restarted;

	if (argc != 3)
		errx(2, "usage: sleepers START STOP");
	must(pipe2(ends, O_CLOEXEC));
	must(sigaction(SIGUSR1, &action, NULL));
	fed = put_to_sleep("fed");
	interrupted = put_to_sleep("interrupted");
	restarted = put_to_sleep("restarted");
	if (system(argv[1]))
		errx(1, "START failed");

	must(kill(interrupted, SIGUSR1));
	if (await_child(interrupted) != W_EXITCODE(EINTR, 0))
		errx(1, "a read was not interrupted");
	must(kill(restarted, SIGSTOP));
	await_child(restarted);
	must(kill(restarted, SIGCONT));
	must(write(ends[1], "seven, and 7..", 14));
	if (await_child(fed) || await_child(restarted))
		errx(1, "a read failed");
	return !!system(argv[2]);
}
