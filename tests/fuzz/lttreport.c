// SPDX-License-Identifier: GPL-2.0
/* For all of lttreport's targets. */
#include "input/babeltrace/guard.h"

/* A crash is what we are looking for. */
void guard_enter(const char *path)
{
}
