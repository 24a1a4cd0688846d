/* SPDX-License-Identifier: GPL-2.0 */
/* How long each kind of event is, for compression and calibration to step through a packet. */
#ifndef LTTCTL_SHAPES_H
#define LTTCTL_SHAPES_H

#include "util.h"

struct shapes;

/* @metadata is the kernel's own text. The result is for free(); NULL if there is no memory. */
struct shapes *shapes_read(const char *metadata);

/* For pack(), with the shapes as @data. 0 if the event is of no known kind, or does not fit. */
size_t shapes_length(const void *data, const uint8_t *event, size_t left);

/* An event with the extended header counts as SHAPE_OTHER. */
enum shape_kind { SHAPE_OTHER, SHAPE_SYSCALL_ENTRY, SHAPE_SYSCALL_EXIT };
enum shape_kind shapes_kind(const struct shapes *shapes, const uint8_t *event);

#endif /* LTTCTL_SHAPES_H */
