/* SPDX-License-Identifier: GPL-2.0 */
/* The reader of LTTng's traces, through libbabeltrace2. */
#ifndef LTTREPORT_BABELTRACE_INPUT_H
#define LTTREPORT_BABELTRACE_INPUT_H

#include "input/stream.h"

extern const struct input_ops babeltrace_input;

#endif /* LTTREPORT_BABELTRACE_INPUT_H */
