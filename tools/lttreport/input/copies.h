/* SPDX-License-Identifier: GPL-2.0 */
/* A backup of a trace has the same session as the trace, and so would pass for more of it. */
#ifndef LTTREPORT_COPIES_H
#define LTTREPORT_COPIES_H

#include "util.h"

/*
 * Takes out of @chunks those that are copies of others, and adds a line to
 * @notes if there were any. Dies if two of ltt's differ but cover the same time.
 */
void chunks_drop_copies(GPtrArray *chunks, GPtrArray *notes);

#endif /* LTTREPORT_COPIES_H */
