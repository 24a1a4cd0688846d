/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTCTL_RUNNING_H
#define LTTCTL_RUNNING_H

#include "util.h"

/* The running kernel's release, as "uname -r" prints it. */
const char *running_release(void);

/* Each of these is false if the answer cannot be found out. */

/* Whether it was built without CONFIG_@option, which would define @symbol. */
bool running_lacks(const char *option, const char *symbol);

/* Whether lockdown is at @level: "integrity" or "confidentiality". */
bool running_lockdown_is(const char *level);

/* Whether the sysctl kernel.modules_disabled is set. */
bool running_modules_disabled(void);

/* Whether this process lacks CAP_SYS_MODULE in the initial user namespace. */
bool running_denies_us_modules(void);

/* Whether the kernel's command line gives a value to @parameter. */
bool running_was_given(const char *parameter);

#endif
