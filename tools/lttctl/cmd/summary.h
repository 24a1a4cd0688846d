/* SPDX-License-Identifier: GPL-2.0 */
/* What the user is told when a session starts, and when a trace is finished. */
#ifndef LTTCTL_SUMMARY_H
#define LTTCTL_SUMMARY_H

#include <stdio.h>

#include "control.h"

void summary_started(const struct reply *reply);

/* "PATH: N events, SIZE, N lost" */
void summary_written(FILE *out, const struct written *written, u64 lost);

/* From a session's last reply. Returns an exit status. */
int summary_stopped(FILE *out, const struct reply *reply);

#endif
