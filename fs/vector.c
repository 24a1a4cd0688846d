// SPDX-License-Identifier: GPL-2.0
/* fs_read and fs_write for readv(), writev() and their kin. */
#include <linux/ltt.h>

#include "port.h"

void ltt_trace_fs_read(const struct file *file, size_t count, loff_t start, const loff_t *end,
		       ssize_t ret)
{
	trace_fs_read(ltt_first_argument(), file, count, start, end ?: &start, ret);
}

void ltt_trace_fs_write(const struct file *file, size_t count, loff_t start, const loff_t *end,
			ssize_t ret)
{
	trace_fs_write(ltt_first_argument(), file, count, start, end ?: &start, ret);
}
