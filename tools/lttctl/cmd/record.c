// SPDX-License-Identifier: GPL-2.0
/* Trace for as long as a command runs. Standard output is the command's alone. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "daemon/daemon.h"
#include "lib/launcher.h"
#include "summary.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNAL	128

/* After a signal, the time that the command has to end within the trace. */
#define GRACE_NS	(2 * NSEC_PER_SEC)

struct child {
	pid_t pid;
	int gate;	/* it runs the command on a byte from here, and exits on a close */
	int signals;	/* ours, as a signalfd */
	int status;	/* as a shell gives it; -1 while it lives */
};

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

/* The first program that execvp() would try with success, or else @name. */
static const char *find_program(const char *name)
{
	static char path[PATH_MAX];
	const char *start = getenv("PATH"), *end;
	struct stat st;

	for (; start && !strchr(name, '/'); start = *end ? end + 1 : NULL) {
		end = strchrnul(start, ':');
		if (snprintf(path, sizeof(path), "%s%.*s/%s", end == start ? "." : "",
			     (int)(end - start), start, name) < PATH_MAX &&
		    !stat(path, &st) && S_ISREG(st.st_mode) && !eaccess(path, X_OK))
			return path;
	}
	return name;
}

static __noreturn void run_when_told(int gate, char **argv)
{
	/* Now, so that the trace does not show the search as the command's own. */
	const char *program = find_program(argv[0]);
	char go;
	int error;

	prctl(PR_SET_NAME, LAUNCHER_NAME);
	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	execvp(program, argv);
	error = errno;
	warn("cannot run %s: %m", argv[0]);
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* The child exists before the session, so that --follow can name it. */
static void fork_child(struct child *child, char **argv)
{
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	sigset_t signals, before;
	int gate[2];

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, &before);

	child->status = -1;
	child->signals = signalfd(-1, &signals, SFD_CLOEXEC);
	if (child->signals < 0 || pipe2(gate, O_CLOEXEC))
		die("cannot prepare to run %s: %m", argv[0]);
	child->pid = fork();
	if (child->pid < 0)
		die("cannot run %s: %m", argv[0]);
	if (!child->pid) {
		close(gate[1]);
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &before, NULL);
		run_when_told(gate[0], argv);
	}
	close(gate[0]);
	child->gate = gate[1];
	signal(SIGPIPE, SIG_IGN);
}

static void release_child(struct child *child)
{
	/* EPIPE: a Ctrl-C got there first, and the wait will tell. */
	if (write(child->gate, "", 1) < 0 && errno != EPIPE)
		die("cannot start the command: %m");
	close_fd(&child->gate);
}

/* Returns whether the signal asks us to end. */
static bool take_signal(struct child *child)
{
	struct signalfd_siginfo info;
	int number, status;

	if (read(child->signals, &info, sizeof(info)) != sizeof(info))
		return false;
	number = info.ssi_signo;

	if (number == SIGCHLD) {
		if (waitpid(child->pid, &status, WNOHANG) > 0)
			child->status = WIFEXITED(status) ? WEXITSTATUS(status) :
							    EXIT_SIGNAL + WTERMSIG(status);
		return false;
	}

	/* The terminal has told the child too; nohup and '&' say not to listen. */
	if (info.ssi_code == SI_KERNEL && number != SIGHUP)
		return !is_ignored(number);
	if (number == SIGHUP && is_ignored(number))
		return false;

	/* What we were started to ignore, the child ignores too. */
	kill(child->pid, is_ignored(number) ? SIGTERM : number);
	return true;
}

/* Wait for the child's end; or, given a connection, for a reason to end the trace. */
static void wait_for(struct child *child, int connection)
{
	struct pollfd fds[] = {
		{ .fd = child->signals, .events = POLLIN },
		{ .fd = connection, .events = POLLIN },
	};
	u64 deadline = UINT64_MAX;

	while (child->status < 0 && !fds[1].revents &&
	       poll(fds, ARRAY_SIZE(fds), ms_until(deadline)))
		if (fds[0].revents && take_signal(child) && connection >= 0)
			deadline = min_u64(deadline, now_ns() + GRACE_NS);
}

static int run_record(int argc, char **argv)
{
	struct options options;
	struct reply reply;
	struct child child;
	int connection, status;

	options_parse(&options, FOR_RECORD, argc, argv);
	fork_child(&child, argv + optind);
	snprintf(options.config.name, sizeof(options.config.name), "record-%d", getpid());
	if ((options.config.flags & LTT_SESSION_FOLLOW) &&
	    !options_have_rule(&options, LTT_RULE_PID))
		options_add_rule(&options, LTT_RULE_PID, child.pid);

	connection = daemon_start(&options, true, &reply);
	die_on_error(connection);
	release_child(&child);
	wait_for(&child, connection);

	if (daemon_stop(connection, options.config.name, &reply)) {
		warn("%s", last_error());
		status = EXIT_FAILURE;
	} else {
		status = summary_stopped(stderr, &reply);
	}

	if (child.status < 0) {
		warn("tracing has ended; waiting for %s (pid %d)", argv[optind], child.pid);
		wait_for(&child, -1);
	}
	return child.status ?: status;
}

const struct command cmd_record = {
	.name = "record",
	.arguments = "[-o DIR] [OPTION...] -- CMD [ARGUMENT...]",
	.summary = "Trace while a command runs, and exit with its status",
	.help = session_options_help,
	.run = run_record,
};
