/* SPDX-License-Identifier: GPL-2.0 */
/* makedumpfile's own format, in which each page is compressed by itself. */
#ifndef LTTCTL_KDUMP_H
#define LTTCTL_KDUMP_H

#include "memory.h"

#define KDUMP_MAGIC	"KDUMP   "

/* Fill in @memory from its descriptor. */
int kdumpfile_open(struct memory *memory, u64 file_size);

#endif
