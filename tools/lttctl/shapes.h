/* SPDX-License-Identifier: GPL-2.0 */
/* How long each kind of event is, which is all that compression needs to know of it. */
#ifndef LTTCTL_SHAPES_H
#define LTTCTL_SHAPES_H

#include "util.h"

struct shapes;

/* @metadata is the kernel's own text. The result is for free(); NULL if there is no memory. */
struct shapes *shapes_read(const char *metadata);

/* For pack(), with the shapes as @data. 0 if the event is of no known kind, or does not fit. */
size_t shapes_length(const void *data, const uint8_t *event, size_t left);

#endif /* LTTCTL_SHAPES_H */
