// SPDX-License-Identifier: GPL-2.0
/* For all of lttreport's targets. */
#include "input/guard.h"
#include "repair/confine.h"

/* A crash is what we are looking for. */
void guard_enter(const char *path)
{
}

/* A child would hide both its coverage and its faults. */
void confine(void (*function)(void *state), void *state, size_t size)
{
	function(state);
}
