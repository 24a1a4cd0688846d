// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/launcher.h"
#include "model/step.h"
#include "session.h"
#include "subjects.h"

struct subjects {
	const struct habits *habits;
	struct tap *tap;
	struct launcher launcher;
	GAsyncQueue *ended;	/* gets one item when the command has its status */
	const struct model *model;
	GHashTable *pids;	/* with -p: the processes that may still be alive */
};

static void cannot_run(const char *program)
{
	warn("cannot run %s: %s", program, strerror(errno));
}

struct subjects *subjects_prepare(const struct habits *habits, struct tap *tap)
{
	struct subjects *subjects = g_new(struct subjects, 1);
	struct launcher *launcher = &subjects->launcher;

	*subjects = (struct subjects){ .habits = habits, .tap = tap };
	if (!habits->command) {
		session_stop_on_signal(tap);
		return subjects;
	}
	if (launcher_fork(launcher, habits->command, cannot_run) ||
	    (habits->follow && launcher_follow(launcher)))
		die("cannot run %s: %s", *habits->command, strerror(errno));
	if (!habits->all)
		tap_add_pid(tap, launcher->pid);
	return subjects;
}

/* A thread, since the reader may be blocked on its output for any length of time. */
static void *await_command(void *data)
{
	struct subjects *subjects = data;
	struct launcher *launcher = &subjects->launcher;

	launcher_wait(launcher, -1);
	tap_stop(subjects->tap);
	if (launcher->status < 0)
		warn("tracing has ended; waiting for %s (pid %d)", *subjects->habits->command,
		     launcher->pid);
	launcher_finish(launcher);
	g_async_queue_push(subjects->ended, subjects);
	session_exit_on_signal();
}

/* The kernel's filter lets through just the processes that are to be followed. */
static void on_event(void *data, struct thread *thread, const struct event *event)
{
	if (event->type == EV_statedump_thread)
		g_hash_table_add(data, GINT_TO_POINTER(event_int(event, F_pid)));
	else if (event->type == EV_sched_process_fork)
		g_hash_table_add(data, GINT_TO_POINTER(event_int(event, F_child_pid)));
}

void subjects_release(struct subjects *subjects, struct model *model)
{
	static const struct observer observer = { .event = on_event };

	if (subjects->habits->command) {
		if (launcher_release(&subjects->launcher))
			die("cannot start the command: %s", strerror(errno));
		subjects->ended = g_async_queue_new();
		g_thread_unref(g_thread_new("ltt-command", await_command, subjects));
	} else if (subjects->habits->attached->len) {
		subjects->model = model;
		subjects->pids = g_hash_table_new(NULL, NULL);
		model_watch(model, &observer, subjects->pids);
	}
}

/* The trace has its exit too, unless that was lost. So ask the kernel. */
static gboolean has_ended(void *pid, void *value, void *model)
{
	struct pollfd process = { .fd = -1, .events = POLLIN };
	bool ended;

	/* Until the model has seen it end, one of its forks may be yet to come. */
	if (process_find_living(model, GPOINTER_TO_INT(pid)) &&
	    !((const struct model *)model)->trace->lost)
		return false;
	/* glibc has had a wrapper only since 2.36. */
	process.fd = syscall(SYS_pidfd_open, GPOINTER_TO_INT(pid), 0);
	if (process.fd < 0)
		return errno == ESRCH;
	ended = poll(&process, 1, 0) > 0;
	close(process.fd);
	return ended;
}

void subjects_check(struct subjects *subjects)
{
	if (!subjects->pids || !subjects->model->dump_ended)
		return;
	/* We are among the descendants of our own shell. */
	g_hash_table_remove(subjects->pids, GINT_TO_POINTER(subjects->model->trace->consumer_pid));
	g_hash_table_foreach_remove(subjects->pids, has_ended, (void *)subjects->model);
	if (!g_hash_table_size(subjects->pids))
		tap_stop(subjects->tap);
}

int subjects_finish(struct subjects *subjects)
{
	if (!subjects->ended)
		return 0;
	g_async_queue_pop(subjects->ended);
	return subjects->launcher.status;
}
