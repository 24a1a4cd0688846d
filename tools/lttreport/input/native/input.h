/* SPDX-License-Identifier: GPL-2.0 */
/* The reader of ltt's own traces, of every format and either byte order. */
#ifndef LTTREPORT_NATIVE_INPUT_H
#define LTTREPORT_NATIVE_INPUT_H

#include "input/stream.h"

extern const struct input_ops native_input;

/* Notes in @trace which events the chunk has, and which its kernel could not give. */
void native_inspect_events(struct trace *trace, const struct chunk *chunk);

#endif /* LTTREPORT_NATIVE_INPUT_H */
