/* SPDX-License-Identifier: GPL-2.0 */
/* The critical path of every selected thread. The paths share their earlier steps. */
#ifndef LTTREPORT_VIEWER_PATHS_H
#define LTTREPORT_VIEWER_PATHS_H

#include "page.h"

struct paths *paths_new(struct page *page);
void paths_watch(struct paths *paths, const struct host *host);
/* Sets the lanes' last steps. */
void paths_finish(struct paths *paths);

#endif /* LTTREPORT_VIEWER_PATHS_H */
