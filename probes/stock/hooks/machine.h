/* SPDX-License-Identifier: GPL-2.0 */
/* What hooks need to know of the architecture. x86.h explains each name. */
#if defined(CONFIG_X86_64)
#include "x86.h"
#elif defined(CONFIG_ARM64)
#include "arm64.h"
#endif
