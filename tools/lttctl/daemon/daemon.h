/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTCTL_DAEMON_H
#define LTTCTL_DAEMON_H

#include "control.h"

/*
 * Start a session's daemon, and return a connection to it once it records. If
 * @tied, the session lasts no longer than that connection.
 */
int daemon_start(const struct options *options, bool tied, struct reply *reply);

/* Stop a tied session, unless someone has, and get its last reply. */
int daemon_stop(int connection, const char *name, struct reply *reply);

#endif
