/* SPDX-License-Identifier: GPL-2.0 */
/* The two profiles, on and off the CPU, with the time of each sample and each wait. */
#ifndef LTTREPORT_VIEWER_STACKS_H
#define LTTREPORT_VIEWER_STACKS_H

#include "page.h"
#include "symbols/resolver.h"

struct stacks *stacks_new(struct page *page);
/* Each of them, if the host's trace allows it. */
void stacks_watch(struct stacks *stacks, struct host *host, struct resolver *resolver);
void stacks_finish(struct stacks *stacks);

#endif /* LTTREPORT_VIEWER_STACKS_H */
