// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "input/live/input.h"
#include "session.h"

#define VARIABLE	"LTT_SESSION"
#define REPEAT_US	(G_USEC_PER_SEC / 4)

static char *own_path(void)
{
	char *path = g_file_read_link("/proc/self/exe", NULL);

	if (!path)
		die("cannot find this program's file: /proc is not mounted");
	return path;
}

/* The one that was installed with us, as sudo has a PATH of its own. */
void exec_tool(const char *name, char **argv)
{
	g_autofree char *self = own_path();
	g_autofree char *directory = g_path_get_dirname(self);
	g_autofree char *path = g_build_filename(directory, name, NULL);

	argv[0] = (char *)name;
	execv(path, argv);
	die("cannot run %s: %s", path, strerror(errno));
}

void session_ask(GPtrArray *request, const char *name, const char *value)
{
	g_ptr_array_add(request, g_strconcat("--", name, value ? "=" : NULL, value, NULL));
}

void die_of_option(int result, char **argv)
{
	if (result == ':')
		die_usage("%s needs a value", argv[optind - 1]);
	if (optopt && !g_str_has_prefix(argv[optind - 1], "--"))
		die_usage("unknown option '-%c'", optopt);
	die_usage("unknown option '%s'", argv[optind - 1]);
}

static _Noreturn void run_again(const GPtrArray *request, char **argv)
{
	GPtrArray *words = g_ptr_array_new();

	g_ptr_array_add(words, NULL);
	g_ptr_array_add(words, (void *)"prepare");
	g_ptr_array_extend(words, (GPtrArray *)request, NULL, NULL);
	g_ptr_array_add(words, (void *)"--");
	g_ptr_array_add(words, own_path());
	do {
		g_ptr_array_add(words, *argv);
	} while (*argv++);
	exec_tool("lttctl", (char **)words->pdata);
}

static sigset_t ending_signals;

static void choose_ending_signals(void)
{
	struct sigaction hangup;

	sigemptyset(&ending_signals);
	sigaddset(&ending_signals, SIGINT);
	sigaddset(&ending_signals, SIGTERM);
	/* Unless we run under nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&ending_signals, SIGHUP);
}

struct tap *session_get(const GPtrArray *request, char **argv)
{
	const char *value = getenv(VARIABLE);
	unsigned int subbuf_size, nr_subbufs;
	int fd;

	if (!value)
		run_again(request, argv);
	if (sscanf(value, "%d %u %u", &fd, &subbuf_size, &nr_subbufs) != 3 ||
	    fcntl(fd, F_SETFD, FD_CLOEXEC))
		die(VARIABLE " is set, and not by 'lttctl prepare'; unset it");
	unsetenv(VARIABLE);
	choose_ending_signals();
	return tap_new(fd, subbuf_size, nr_subbufs);
}

void session_exit_on_signal(void)
{
	int number;

	/* timeout(1) sends its signal twice, and the second is no sign of impatience. */
	g_usleep(REPEAT_US);
	while (sigtimedwait(&ending_signals, NULL, &(struct timespec){ 0 }) > 0)
		;
	sigwait(&ending_signals, &number);
	_exit(128 + number);
}

static void *await_signals(void *tap)
{
	int number;

	sigwait(&ending_signals, &number);
	tap_stop(tap);
	session_exit_on_signal();
}

void session_stop_on_signal(struct tap *tap)
{
	sigprocmask(SIG_BLOCK, &ending_signals, NULL);
	g_thread_unref(g_thread_new("ltt-signals", await_signals, tap));
}

struct fleet *session_start(struct tap *tap, const struct options *options)
{
	GPtrArray *traces = g_ptr_array_new();

	/* "| head" ends us quietly, even under a parent that ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	progress_disable();
	tap_start(tap);
	g_ptr_array_add(traces, live_trace_new(tap));
	return fleet_of(traces, options, NEEDS_FILES);
}
