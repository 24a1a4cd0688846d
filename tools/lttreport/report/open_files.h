/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_OPEN_FILES_H
#define LTTREPORT_OPEN_FILES_H

#include "fleet.h"

struct open_files;

/* Call before the trace is read. */
struct open_files *open_files_watch(struct host *host);
/* Adds this host's rows to the table that @out is in. */
void open_files_put(struct open_files *open, struct output *out);

#endif /* LTTREPORT_OPEN_FILES_H */
