/* SPDX-License-Identifier: GPL-2.0 */
/* The command or the processes that are traced. The session stops when they have ended. */
#ifndef LTT_TRACE_SUBJECTS_H
#define LTT_TRACE_SUBJECTS_H

#include "habits.h"
#include "input/live/tap.h"

struct subjects;

/* Before the session starts. This forks the command, and sets up the handling of signals. */
struct subjects *subjects_prepare(const struct habits *habits, struct tap *tap);
/* Once it has started: lets the command run. */
void subjects_release(struct subjects *subjects, struct model *model);
/* Call it at times, from the reader's thread. */
void subjects_check(struct subjects *subjects);
/* Waits for the command, and returns the exit status. */
int subjects_finish(struct subjects *subjects);

#endif /* LTT_TRACE_SUBJECTS_H */
