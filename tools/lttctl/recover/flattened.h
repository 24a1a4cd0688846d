/* SPDX-License-Identifier: GPL-2.0 */
/*
 * "makedumpfile -F" writes to a pipe, where it cannot seek. So its output is a
 * log of the writes that would have made the dump, each with its offset.
 */
#ifndef LTTCTL_FLATTENED_H
#define LTTCTL_FLATTENED_H

#include "util.h"

#define FLATTENED_MAGIC	"makedumpfile"

/* Replay the log at *@fd into a nameless temporary file, which replaces *@fd. */
int flattened_rearrange(int *fd, u64 file_size, bool *truncated);

#endif
