/* SPDX-License-Identifier: GPL-2.0 */
/* ELF cores of physical memory: /proc/vmcore, and what QEMU and "makedumpfile -E" write. */
#ifndef LTTCTL_ELFCORE_H
#define LTTCTL_ELFCORE_H

#include "memory.h"

/* Fill in @memory from its descriptor. */
int elfcore_open(struct memory *memory, u64 file_size);

#endif
