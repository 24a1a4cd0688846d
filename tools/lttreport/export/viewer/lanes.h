/* SPDX-License-Identifier: GPL-2.0 */
/* Who each lane is, and the cgroups that each thread stayed in. */
#ifndef LTTREPORT_VIEWER_LANES_H
#define LTTREPORT_VIEWER_LANES_H

#include "page.h"

/* Last of all, since the other parts make lanes. */
void lanes_put(struct page *page);

#endif /* LTTREPORT_VIEWER_LANES_H */
