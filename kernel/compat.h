/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer uses of Linux 6.12 and 6.1 lacks. No other file tests the version. */
#ifndef _LTT_COMPAT_H
#define _LTT_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)

#include <linux/unaligned.h>

#else

#include <linux/cleanup.h>
#include <linux/cpu.h>
#include <linux/seq_buf.h>
#include <asm/unaligned.h>

DEFINE_LOCK_GUARD_0(cpus_read_lock, cpus_read_lock(), cpus_read_unlock())

#define IORING_OP_READ_MULTISHOT	IORING_OP_LAST

/* These two exist, but not for modules. */
#define seq_buf_putc(buf, c)		seq_buf_printf(buf, "%c", c)
#define seq_buf_puts(buf, text)		seq_buf_printf(buf, "%s", text)

#endif

#endif /* _LTT_COMPAT_H */
