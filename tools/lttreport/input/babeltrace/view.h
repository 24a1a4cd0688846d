/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libbabeltrace2 takes every file in a trace's directory for a stream, and has
 * no way to be told otherwise. If someone has put other files there, it gets a
 * view instead: a temporary directory of links to the trace's own files.
 */
#ifndef LTTREPORT_VIEW_H
#define LTTREPORT_VIEW_H

#include "util.h"

/* Makes a view of the files @names in @directory. It lasts until the process ends. */
const char *view_create(const char *directory, const GPtrArray *names);
/* For a process that ends without exit(). It is safe in a signal handler. */
void views_remove(void);

#endif /* LTTREPORT_VIEW_H */
