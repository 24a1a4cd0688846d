/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_FIND_H
#define LTTREPORT_FIND_H

#include "trace.h"

/*
 * The kernel traces at or under @paths, of which only the path, the host and
 * the chunks are known so far. With any names in @hosts, just those hosts'.
 * Dies if there is none, or if one of @paths holds two from one host.
 */
GPtrArray *traces_find(char *const *paths, GPtrArray *hosts);

#endif /* LTTREPORT_FIND_H */
