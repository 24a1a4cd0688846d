/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs a command within a trace. The child is forked before the session starts, so that a
 * filter can name it. Functions that return an int give 0, or -1 with errno.
 */
#ifndef LTT_LIB_LAUNCHER_H
#define LTT_LIB_LAUNCHER_H

#include <stdbool.h>
#include <sys/types.h>

/* The child waits under this name. lttreport does not charge that wait to the command. */
#define LAUNCHER_NAME	"lttctl-launch"

struct launcher {
	pid_t pid;
	int gate;	/* it runs the command on a byte from here, and exits on a close */
	int signals;	/* ours, as a signalfd */
	int status;	/* as a shell gives it; -1 while it lives */
	bool follows, done;
};

/*
 * From here on, signals that would end the caller are blocked, and go to the child.
 * If the exec fails, the child calls @complain with errno set.
 */
int launcher_fork(struct launcher *launcher, char **argv, void (*complain)(const char *program));
/* Has launcher_wait() wait for the command's descendants too. */
int launcher_follow(struct launcher *launcher);
int launcher_release(struct launcher *launcher);
/* Returns when the command ends, when @other is readable, or two seconds after a signal. */
void launcher_wait(struct launcher *launcher, int other);
/* Waits for the status, however long that takes. */
void launcher_finish(struct launcher *launcher);

#endif /* LTT_LIB_LAUNCHER_H */
