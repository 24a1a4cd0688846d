/* SPDX-License-Identifier: GPL-2.0 */
/* Threads that help their caller through a list of jobs. They last as long as the process. */
#ifndef LTTCTL_CREW_H
#define LTTCTL_CREW_H

#include <stddef.h>

/*
 * Call @work for each number below @count, side by side, and return when all are done.
 * The caller takes part, so one job wakes nobody. Only one thread may call this.
 */
void crew_run(void (*work)(void *data, size_t job), void *data, size_t count);

#endif
