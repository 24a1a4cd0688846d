/* SPDX-License-Identifier: GPL-2.0 */
/* Which entries of the log the options choose, by call, path, result and duration. */
#ifndef LTTREPORT_SELECTION_H
#define LTTREPORT_SELECTION_H

#include "entries.h"

/* Dies if the options name a call or an error that no host has. */
void selection_check(const struct fleet *fleet);
/* Gaps and marks are always taken. */
bool selection_takes(const struct host *host, const struct line *line);

#endif /* LTTREPORT_SELECTION_H */
