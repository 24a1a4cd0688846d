// SPDX-License-Identifier: GPL-2.0
/*
 * The process that holds a session. Whatever can fail at the start is done here
 * and not in the command, since the kernel takes the creator for the consumer.
 *
 * Its parent stays as a guard, asleep in waitpid(). SIGKILL can end a write()
 * half way, and one torn packet makes babeltrace2 refuse the whole trace; the
 * guard then cuts it off.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"
#include "daemon.h"
#include "recorder.h"
#include "registry.h"

/* Ahead of the load that fills the buffers, without the risks of real time. */
#define DAEMON_NICE	(-15)

/* Connections that have yet to send their request. */
#define CLIENTS_MAX	16

#define STARTER_FD	3

enum { POLL_SESSION, POLL_CLOCK, POLL_SIGNALS, POLL_LISTENER, POLL_STARTER, POLL_CLIENTS };

struct daemon {
	struct recorder recorder;
	struct device device;	/* to check proofs against, also after the session failed */
	struct pollfd fds[POLL_CLIENTS + CLIENTS_MAX];
	unsigned int evictions;
};

static void send_reply(struct daemon *daemon, int socket, struct reply *reply, int result)
{
	reply->failed = result < 0;
	if (reply->failed)
		copy_string(reply->error, last_error(), sizeof(reply->error));
	reply->status = *recorder_status(&daemon->recorder);
	if (!reply->failed)
		copy_string(reply->error, daemon->recorder.warning, sizeof(reply->error));
	control_send(socket, reply, sizeof(*reply), NULL);
}

/* By the time anyone hears of it, the name is free and the module can be unloaded. */
static __noreturn void leave(struct daemon *daemon, int client, int result)
{
	struct reply reply = { };

	close_fd(&daemon->device.fd);
	if (daemon->fds[POLL_LISTENER].fd >= 0)
		registry_remove(daemon->recorder.options->config.name);
	send_reply(daemon, daemon->fds[POLL_STARTER].fd, &reply, result);
	if (client != daemon->fds[POLL_STARTER].fd) {
		set_error("%s", reply.error);
		send_reply(daemon, client, &reply, result);
	}
	_exit(result ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* Returns only if a flight recorder could not be saved, and so stays. That is a failure. */
static int stop(struct daemon *daemon, int client, bool force)
{
	int result = recorder_stop(&daemon->recorder, force);

	if (!daemon->recorder.unsaved)
		leave(daemon, client, result);
	return result;
}

/* If the session stays, it no longer depends on the command that started it. */
static void stop_for_starter(struct daemon *daemon)
{
	struct pollfd *starter = &daemon->fds[POLL_STARTER];
	struct reply reply = { };

	send_reply(daemon, starter->fd, &reply, stop(daemon, -1, false));
	close_fd(&starter->fd);
}

static int take_snapshot(struct recorder *recorder, const struct request *request, int fd,
			 struct written *written)
{
	struct dir dir = { .fd = fd, .owner = request->owner };

	copy_string(dir.path, request->path, sizeof(dir.path));
	return recorder_snapshot(recorder, fd < 0 ? NULL : &dir, written);
}

static int obey(struct daemon *daemon, int client, const struct request *request, int output,
		struct reply *reply)
{
	struct recorder *recorder = &daemon->recorder;

	switch (request->operation) {
	case OP_STATUS:
		recorder_check_output(recorder);
		return 0;
	case OP_STOP:
	case OP_FORCE_STOP:
		return stop(daemon, client, request->operation == OP_FORCE_STOP);
	case OP_PAUSE:
	case OP_RESUME:
		return recorder_set_running(recorder, request->operation == OP_RESUME);
	case OP_ENABLE:
	case OP_DISABLE:
		return recorder_change_events(recorder, &request->events,
					      request->operation == OP_ENABLE);
	case OP_SNAPSHOT:
		return take_snapshot(recorder, request, output, &reply->snapshot);
	default:
		return fail("the session's daemon does not know request %u", request->operation);
	}
}

static void serve(struct daemon *daemon, int client)
{
	struct reply reply = { };
	struct request request;
	int fds[NR_FDS];
	int error = control_receive(client, &request, sizeof(request), fds);

	/* The socket's mode is not enough: a user namespace's root may have our uid. */
	if (!error && !device_is_open_as(&daemon->device, fds[FD_PROOF]))
		error = fail("permission denied: only those who may trace can control a session");
	close_fd(&fds[FD_PROOF]);

	if (error) {
		/* Such a client learns nothing about the session. */
		reply.failed = true;
		copy_string(reply.error, last_error(), sizeof(reply.error));
		control_send(client, &reply, sizeof(reply), NULL);
	} else {
		error = obey(daemon, client, &request, fds[FD_OUTPUT], &reply);
		send_reply(daemon, client, &reply, error);
	}
	close_fd(&fds[FD_OUTPUT]);
}

/* With every slot taken by a silent client, one of them has to go. */
static void accept_client(struct daemon *daemon)
{
	struct pollfd *clients = &daemon->fds[POLL_CLIENTS];
	unsigned int slot = 0;

	while (slot < CLIENTS_MAX && clients[slot].fd >= 0)
		slot++;
	if (slot == CLIENTS_MAX)
		slot = daemon->evictions++ % CLIENTS_MAX;
	close_fd(&clients[slot].fd);
	clients[slot].fd = accept4(daemon->fds[POLL_LISTENER].fd, NULL, NULL, SOCK_NONBLOCK);
}

static __noreturn void run(struct daemon *daemon)
{
	struct pollfd *fds = daemon->fds;

	for (;;) {
		u64 deadline = recorder_wait(&daemon->recorder, &fds[POLL_SESSION],
					     &fds[POLL_CLOCK].fd);

		if (poll(fds, ARRAY_SIZE(daemon->fds), ms_until(deadline)) < 0)
			continue;
		recorder_work(&daemon->recorder);

		if (fds[POLL_SIGNALS].revents)
			stop(daemon, -1, true);

		/* A tied starter asks us to stop by shutting its side, or by dying. */
		if (fds[POLL_STARTER].revents)
			stop_for_starter(daemon);

		/* It can report a failure at once. Otherwise that waits for 'lttctl stop'. */
		if (fds[POLL_STARTER].fd >= 0 && daemon->recorder.status.state == STATE_FAILED)
			stop(daemon, -1, true);

		for (size_t i = POLL_CLIENTS; i < ARRAY_SIZE(daemon->fds); i++) {
			if (fds[i].revents) {
				serve(daemon, fds[i].fd);
				close_fd(&fds[i].fd);
			}
		}
		if (fds[POLL_LISTENER].revents)
			accept_client(daemon);
	}
}

static int open_signals(void)
{
	sigset_t signals;
	int fd;

	sigemptyset(&signals);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	fd = signalfd(-1, &signals, 0);
	return fd < 0 ? fail("cannot wait for signals: %m") : fd;
}

static int set_up(struct daemon *daemon, const struct options *options)
{
	struct pollfd *fds = daemon->fds;
	struct rlimit files;

	/* Both are only helpful: a stream is open for each CPU. */
	setpriority(PRIO_PROCESS, 0, DAEMON_NICE);
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	umask(0077);

	fds[POLL_SIGNALS].fd = open_signals();
	if (fds[POLL_SIGNALS].fd < 0 || device_open(&daemon->device))
		return -1;
	fds[POLL_LISTENER].fd = registry_add(options->config.name);
	if (fds[POLL_LISTENER].fd < 0 || recorder_start(&daemon->recorder, options))
		return -1;
	return chdir("/") ? fail("cannot change to the root directory: %m") : 0;
}

static __noreturn void daemon_main(const struct options *options, bool tied)
{
	struct daemon daemon = {
		.recorder = { .options = options, .session.device.fd = -1 },
		.device.fd = -1,
	};
	struct reply reply = { };

	for (size_t i = 0; i < ARRAY_SIZE(daemon.fds); i++)
		daemon.fds[i] = (struct pollfd){ .fd = -1, .events = POLLIN };
	daemon.fds[POLL_STARTER].fd = STARTER_FD;

	if (set_up(&daemon, options))
		leave(&daemon, -1, -1);
	send_reply(&daemon, STARTER_FD, &reply, 0);
	if (!tied)
		close_fd(&daemon.fds[POLL_STARTER].fd);
	run(&daemon);
}

/* Keep nothing of the caller's: whoever reads its output waits for every writer. */
static void detach(int starter)
{
	sigset_t all;
	int null;

	/* With SIGXFSZ blocked, a limit on file size is one more write error. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	signal(SIGCHLD, SIG_DFL);
	setsid();

	dup2(starter, STARTER_FD);
	closefrom(STARTER_FD + 1);
	null = open("/dev/null", O_RDWR);
	for (int fd = STDIN_FILENO; null >= 0 && fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	close_fd(&null);
}

static __noreturn void guard_main(const struct options *options, bool tied)
{
	pid_t daemon = fork();
	int status;

	if (!daemon)
		daemon_main(options, tied);

	close(STARTER_FD);
	prctl(PR_SET_NAME, "ltt-guard");
	if (daemon < 0 || chdir("/") || waitpid(daemon, &status, 0) < 0)
		_exit(EXIT_FAILURE);
	if (!WIFSIGNALED(status))
		_exit(EXIT_SUCCESS);
	registry_salvage(options->config.name);
	/* A service manager takes the guard for the main process, and restarts on this. */
	_exit(EXIT_FAILURE);
}

int daemon_start(const struct options *options, bool tied, struct reply *reply)
{
	int ends[2];
	pid_t guard;

	if (registry_reap(options->config.name))
		warn("%s", last_error());

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail("cannot start the session's daemon: %m");
	guard = fork();
	if (!guard) {
		detach(ends[1]);
		guard_main(options, tied);
	}
	close_fd(&ends[1]);

	if (guard < 0)
		set_error("cannot start the session's daemon: %m");
	else if (control_receive_reply(ends[0], reply))
		set_error("the session's daemon died as it started");
	else if (reply->failed)
		set_error("%s", reply->error);
	else
		return ends[0];
	close_fd(&ends[0]);
	return -1;
}

int daemon_stop(int connection, const char *name, struct reply *reply)
{
	shutdown(connection, SHUT_WR);
	if (!control_receive_reply(connection, reply))
		return 0;
	return client_explain_silence(name);
}
