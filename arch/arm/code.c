// SPDX-License-Identifier: GPL-2.0
/* Built in, since the kernel does not export kernel_text_address(). */
#include <linux/export.h>
#include <linux/kernel.h>

#include "port.h"

bool ltt_may_be_caller(unsigned long address)
{
	return __kernel_text_address(address);
}
EXPORT_SYMBOL_GPL(ltt_may_be_caller);
