/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding sessions by name. Each has a socket, NAME.sock, and a note of where
 * its trace is, NAME.trace, in a directory that is private to the user.
 */
#ifndef LTTCTL_REGISTRY_H
#define LTTCTL_REGISTRY_H

#include <linux/ltt.h>

#include "dir.h"

#define DEFAULT_SESSION	"default"

struct session_name {
	char text[LTT_NAME_SIZE];
};

int registry_check_name(const char *name);

/* For the daemon. Returns a listening socket; fails if the name is taken. */
int registry_add(const char *name);
int registry_note_trace(const char *name, const struct dir *dir);
void registry_remove(const char *name);

/* Returns a connection. On failure, errno is ENOENT if there is no such session. */
int registry_connect(const char *name);

/* Returns the number of names, sorted, in an array to free. */
int registry_list(struct session_name **names);

/* If the session's daemon is dead, make its trace readable. */
void registry_salvage(const char *name);

/* The same, and forget the session. If it was dead, fails with the news. */
int registry_reap(const char *name);

#endif
