/* SPDX-License-Identifier: GPL-2.0 */
/* Each use of a file, from which the page sums the tables of 'files' for any range. */
#ifndef LTTREPORT_VIEWER_USES_H
#define LTTREPORT_VIEWER_USES_H

#include "page.h"

struct sheet *uses_new(struct page *page);
void uses_watch(struct page *page, struct sheet *sheet, const struct host *host);

#endif /* LTTREPORT_VIEWER_USES_H */
