// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"
#include "command.h"
#include "text.h"

/* A daemon answers nothing during a state dump, but one that is stopped never will. */
#define STATUS_TIMEOUT_MS	10000

/* A dying process closes its sockets one by one. */
#define REAP_TRIES		50
#define REAP_INTERVAL_MS	10

static int find(const struct session_name *names, int count, const char *name)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(names[i].text, name))
			return i;
	return -1;
}

static __noreturn void cannot_choose(const struct session_name *names, int count, const char *name)
{
	char list[ERROR_SIZE / 2] = "";

	/* Even if that leaves one, the user may have meant another. */
	for (int i = 0; i < count; i++) {
		size_t used = strlen(list);

		if (registry_reap(names[i].text))
			warn("%s", last_error());
		else
			snprintf(list + used, sizeof(list) - used, "%s%s", used ? ", " : "",
				 names[i].text);
	}
	if (name)
		die("there is no session '%s'; %s%s", name,
		    *list ? "these are running: " : "none is running", list);
	if (*list)
		die("name one of the running sessions: %s", list);
	die("no session is running; 'lttctl start' begins one");
}

struct session_name client_choose(const char *name)
{
	struct session_name *names, chosen;
	int count = registry_list(&names), index;

	die_on_error(count);
	index = !name && count == 1 ? 0 : find(names, count, name ?: DEFAULT_SESSION);
	if (index < 0)
		cannot_choose(names, count, name);
	chosen = names[index];
	free(names);
	return chosen;
}

int client_explain_silence(const char *name)
{
	for (int i = 0; i < REAP_TRIES; i++) {
		int fd;

		if (registry_reap(name)) {
			errno = ECONNRESET;
			return -1;
		}
		fd = registry_connect(name);
		if (fd < 0 && errno == ENOENT)
			return fail("session '%s' has ended without a report", name);
		close_fd(&fd);
		poll(NULL, 0, REAP_INTERVAL_MS);
	}
	errno = ECONNRESET;
	return fail("the daemon of session '%s' hung up", name);
}

static int exchange(int socket, const char *name, struct request *request, const int *fds,
		    struct reply *reply)
{
	struct pollfd answer = { .fd = socket, .events = POLLIN };

	if (control_send(socket, request, sizeof(*request), fds))
		return -1;
	if (!poll(&answer, 1, request->operation == OP_STATUS ? STATUS_TIMEOUT_MS : -1)) {
		errno = ETIMEDOUT;
		return fail("session '%s' does not answer: its daemon is stopped or busy", name);
	}
	return control_receive_reply(socket, reply);
}

int client_ask(const struct device *proof, const char *name, struct request *request, int output,
	       struct reply *reply)
{
	const int fds[NR_FDS] = { [FD_PROOF] = proof->fd, [FD_OUTPUT] = output };
	int socket = registry_connect(name);
	int error = socket < 0 ? -1 : exchange(socket, name, request, fds, reply);

	close_fd(&socket);
	if (error && (errno == ECONNREFUSED || errno == ECONNRESET || errno == EPIPE))
		return client_explain_silence(name);
	return error;
}

void client_command(const struct device *proof, const char *name, struct request *request,
		    struct reply *reply)
{
	die_on_error(client_ask(proof, client_choose(name).text, request, -1, reply));
	if (reply->failed)
		die("%s", reply->error);
}
