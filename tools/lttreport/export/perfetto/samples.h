/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of --profile, with the names of their functions, as Perfetto's PerfSample. */
#ifndef LTTREPORT_PERFETTO_SAMPLES_H
#define LTTREPORT_PERFETTO_SAMPLES_H

#include "sequence.h"

/* This does nothing for a trace without samples. The model needs RESOLVER_NEEDS. */
void samples_watch(struct sequence *sequence);

#endif /* LTTREPORT_PERFETTO_SAMPLES_H */
