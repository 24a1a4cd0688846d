/* SPDX-License-Identifier: GPL-2.0 */
/* The parameters of the native syscalls, as the kernel itself declares them. */
#ifndef _LTT_PROTOTYPES_H
#define _LTT_PROTOTYPES_H

#include <linux/seq_buf.h>

#include "port.h"

#define LTT_REGISTERS_MAX	6
/* A power of two, and no less than LTT_SYSCALL_SLOTS. */
#define LTT_REGISTER_COUNTS	1024

/* By number. A call whose parameters are not known has LTT_REGISTERS_MAX. */
extern u8 ltt_register_counts[LTT_REGISTER_COUNTS];

/* Call this before a session starts. Only the first call takes time. */
void ltt_prototypes_load(void);

/* For the metadata's environment: prototype_NAME = "TYPE NAME, ..."; */
void ltt_prototypes_write(struct seq_buf *out);

#endif /* _LTT_PROTOTYPES_H */
