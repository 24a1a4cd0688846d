/* SPDX-License-Identifier: GPL-2.0 */
/* The names that a JIT compiler gives its code in /tmp/perf-PID.map. */
#ifndef LTTREPORT_JIT_H
#define LTTREPORT_JIT_H

#include "objects.h"

struct jits *jits_new(const struct host *host);
/* NULL if the process has no map, or that has no name for @address, or has several. */
const struct site *jits_locate(struct jits *jits, int pid, u64 address);

#endif /* LTTREPORT_JIT_H */
