/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tracer needs of a kernel, in a process with one thread. Every file
 * gets this first, and the kernel's headers that it names are empty.
 */
#ifndef _HOST_KERNEL_H
#define _HOST_KERNEL_H

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/types.h>

#define CONFIG_BLOCK			1
#define CONFIG_CGROUPS			1
#define CONFIG_CONTEXT_TRACKING_IDLE	1
#define CONFIG_DCACHE_WORD_ACCESS	1
#define CONFIG_FILE_LOCKING		1
#define CONFIG_HAVE_STATIC_CALL		1
#define CONFIG_IA32_EMULATION		1
#define CONFIG_LTT_TRACEPOINTS		1
#define CONFIG_MODULES			1
#define CONFIG_NET			1
#define CONFIG_X86			1
#define CONFIG_X86_X32_ABI		1
#define MODULE

#ifdef HOST_CHECKED
#define CONFIG_PROVE_LOCKING		1
#endif

#include "basics.h"
#include "machine.h"
#include "objects.h"
#include "relay.h"
#include "tracepoint.h"

#endif /* _HOST_KERNEL_H */
