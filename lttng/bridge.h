/* SPDX-License-Identifier: GPL-2.0 */
/* The bridge: a probe module that offers ltt's tracepoints to lttng-modules. */
#ifndef _LTT_BRIDGE_H
#define _LTT_BRIDGE_H

#include <lttng/events.h>

extern const struct lttng_kernel_event_desc *const *const ltt_bridge_events;
extern const unsigned int ltt_bridge_nr_events;

/* ctf_enum(NAME, ...) refers to __enum_NAME. */
extern struct lttng_kernel_enum_desc __enum_ltt_abis;
extern struct lttng_kernel_enum_desc __enum_ltt_families;
extern struct lttng_kernel_enum_desc __enum_ltt_syscalls;

void ltt_bridge_enums_init(void);

/*
 * LTTng has one layout for each event, so one enumeration must name the calls
 * of every ABI. Those of any but the native one carry it in the upper half.
 */
static inline s64 ltt_bridge_syscall(unsigned int abi, int id)
{
	return abi ? (s64)abi << 32 | (u32)id : id;
}

#endif /* _LTT_BRIDGE_H */
