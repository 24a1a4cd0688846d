/* SPDX-License-Identifier: GPL-2.0 */
/* Cutting torn packets off: one would make babeltrace2 refuse every stream. */
#ifndef LTTCTL_TRIM_H
#define LTTCTL_TRIM_H

#include <sys/types.h>

#include "util.h"

/*
 * Cut a stream file after its last whole packet. Returns its size, or -1. What
 * is no packet at all is an error, unless the writer was @killed.
 */
off_t trim_stream(int fd, bool killed);

/* Those of a killed writer, in and just below a directory, as best we can. */
void trim_traces(int dir_fd);

#endif
