/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_CONFINE_H
#define LTTREPORT_CONFINE_H

#include "util.h"

/*
 * Calls @function in a child process with little memory to spare. What it had
 * stored in the @size bytes of @state when it ended, by whatever means, is kept.
 */
void confine(void (*function)(void *state), void *state, size_t size);

#endif /* LTTREPORT_CONFINE_H */
