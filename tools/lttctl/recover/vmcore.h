/* SPDX-License-Identifier: GPL-2.0 */
/* Opening a memory dump in any format that we know. Nothing in the file is trusted. */
#ifndef LTTCTL_VMCORE_H
#define LTTCTL_VMCORE_H

#include "memory.h"

/* Close @memory even after a failure. */
int vmcore_open(struct memory *memory, const char *path);

#endif
