/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the commands and flags that syscalls take, beyond those in model/machine.h. */
#ifndef LTTREPORT_CONSTANTS_H
#define LTTREPORT_CONSTANTS_H

#include "model/machine.h"

/* A set that is not known for this machine is empty. The functions below also take NULL. */
const struct constants *constants_find(const struct machine *machine, const char *name);
/* What has no name is shown as a number. */
void constants_format(GString *out, const struct constants *set, u64 value);
/* The name of the command in @value, or NULL. */
const char *constants_name(const struct constants *set, u64 value);

#endif /* LTTREPORT_CONSTANTS_H */
