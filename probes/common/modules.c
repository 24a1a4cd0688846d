// SPDX-License-Identifier: GPL-2.0
/* Kernel modules. */
#include <linux/module.h>
#include <trace/events/module.h>

#include "probe.h"

LTT_PROBE(module_load, module_load, LTT_SCOPE_TASK,
	"A kernel module was loaded, and is about to start",
	TP_PROTO(struct module *module),
	TP_ARGS(module),
	ltt_text(name, module->name, sizeof(module->name)))

struct ltt_event *const ltt_module_events[] = {
	&ltt_event_module_load,
	NULL
};
