/* SPDX-License-Identifier: GPL-2.0 */
/* The commands' side of a conversation with a daemon. */
#ifndef LTTCTL_CLIENT_H
#define LTTCTL_CLIENT_H

#include "control.h"
#include "registry.h"

/* The session that the user named, or must mean if @name is NULL. Dies if none. */
struct session_name client_choose(const char *name);

/*
 * Returns 0 if the daemon answered, though reply->failed may be set. @output is
 * a descriptor or -1. On failure, errno is ENOENT if there is no such session.
 */
int client_ask(const struct device *proof, const char *name, struct request *request, int output,
	       struct reply *reply);

/* Choose a session and ask it, or die; also if it refuses. */
void client_command(const struct device *proof, const char *name, struct request *request,
		    struct reply *reply);

/* Fail with the reason why a daemon hung up without a word. */
int client_explain_silence(const char *name);

#endif
