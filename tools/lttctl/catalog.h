/* SPDX-License-Identifier: GPL-2.0 */
/* The events and syscalls that the running kernel knows. For commands: these die. */
#ifndef LTTCTL_CATALOG_H
#define LTTCTL_CATALOG_H

#include "device.h"

struct catalog {
	struct device device;
	struct ltt_event_info *events;
	struct ltt_syscall_info *syscalls;	/* fetched when first needed */
};

void catalog_open(struct catalog *catalog);
void catalog_close(struct catalog *catalog);

/* Why this kernel cannot give the event, or NULL if it can. */
const char *event_why_unavailable(const struct ltt_event_info *event);

/*
 * Add to @set what a list of globs names, in any case, or the words "default"
 * and "all". A glob after a minus sign takes events out again.
 * With @to_record, a glob that matches only unavailable events is
 * an error; call catalog_drop_unavailable() once the set is complete.
 */
void catalog_select_events(const struct catalog *catalog, char *list, bool to_record,
			   struct ltt_event_set *set);

/* Remove from @set the events that this kernel cannot give, and tell the user which. */
void catalog_drop_unavailable(const struct catalog *catalog, struct ltt_event_set *set);

/*
 * The first index, from @from on, of a syscall of any ABI that matches; or -1.
 * A glob that matches none at all is an error.
 */
int catalog_find_syscall(struct catalog *catalog, const char *glob, u32 from);

static inline bool event_set_has(const struct ltt_event_set *set, u32 index)
{
	return set->bits[index / 64] >> (index % 64) & 1;
}

#endif
