/* SPDX-License-Identifier: GPL-2.0 */
/* The calls of a 32-bit task, for syscall-names.sh. */
#include <asm/unistd32.h>

#include "../arm/private_calls.h"

#define __ARM_NR_cacheflush	(LTT_ARM_PRIVATE_BASE + 2)
#define __ARM_NR_set_tls	(LTT_ARM_PRIVATE_BASE + 5)
