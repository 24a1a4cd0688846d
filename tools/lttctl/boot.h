/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracer's parameters tell about the session that ltt.boot= begins. */
#ifndef LTTCTL_BOOT_H
#define LTTCTL_BOOT_H

#include "util.h"

struct boot_time {
	char text[64];
};

/* "1.250 s after the kernel started", or words to say that the time is unknown. */
struct boot_time boot_began(void);

/* Whether the kernel's command line asks for that session, and the tracer was loaded without it. */
bool boot_was_missed(void);

#endif
