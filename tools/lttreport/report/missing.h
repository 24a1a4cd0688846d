/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the user which events a report needs and the trace lacks, and why it lacks them. */
#ifndef LTTREPORT_MISSING_H
#define LTTREPORT_MISSING_H

#include "fleet.h"

/* Notes @effect if any of the events, which end with EV_OTHER, was not recorded. */
void host_want(const struct host *host, const char *effect, ...);
/* The same, but only for events that the user left out, or that the kernel could not give. */
void host_want_selected(const struct host *host, const char *effect, ...);
void host_want_available(const struct host *host, const char *effect, ...);
/* For the events that file descriptors and relative names are resolved from. */
void host_want_paths(const struct host *host);
/* For the events that describe() takes the arguments of calls from. */
void host_want_arguments(const struct host *host);

/* These take the result of a report's check(). The first dies unless that is NULL. */
void host_require(const struct host *host, const char *command, const char *missing);
void host_leave_out(const struct host *host, const char *command, const char *missing);

#endif /* LTTREPORT_MISSING_H */
