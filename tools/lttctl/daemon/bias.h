/* SPDX-License-Identifier: GPL-2.0 */
/* Measures how much of each syscall lies outside its two events; see docs/time-accounting.md. */
#ifndef LTTCTL_BIAS_H
#define LTTCTL_BIAS_H

#include "options.h"

/*
 * In ns, for a session with these options; 0 if it cannot be measured, or would be of no use.
 * This forks, so the process must have only one thread.
 */
u32 bias_measure(const struct options *options);

#endif
