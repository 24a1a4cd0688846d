/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_STREAM_H
#define LTTREPORT_STREAM_H

#include "util.h"

/* @cpu is -1 for the dump, and @bench is for decode(). True if anything was dropped. */
bool repair_stream(const char *from, const char *to, int cpu, const char *bench);

#endif /* LTTREPORT_STREAM_H */
