/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel events from which Perfetto makes its CPU tracks, thread states and wakers. */
#ifndef LTTREPORT_PERFETTO_SCHEDULING_H
#define LTTREPORT_PERFETTO_SCHEDULING_H

#include "sequence.h"

/* The name of ids_cpu_tid(), which stands for any thread that the trace does not name. */
#define UNKNOWN_THREAD	"[unknown]"

struct scheduling *scheduling_watch(struct sequence *sequence);
/* After the trace has been read. */
void scheduling_finish(struct scheduling *scheduling);

#endif /* LTTREPORT_PERFETTO_SCHEDULING_H */
