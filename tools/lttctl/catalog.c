// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "catalog.h"
#include "error.h"
#include "lib/values.h"
#include "text.h"

void catalog_open(struct catalog *catalog)
{
	struct device *device = &catalog->device;

	die_on_error(device_open(device));
	device->info.nr_events = min_u64(device->info.nr_events, LTT_EVENTS_MAX);
	catalog->syscalls = NULL;
	catalog->events = resize_array(NULL, device->info.nr_events, sizeof(*catalog->events));
	for (u32 i = 0; i < device->info.nr_events; i++) {
		catalog->events[i] = (struct ltt_event_info){ .index = i };
		if (ioctl(device->fd, LTT_IOC_EVENT_INFO, &catalog->events[i]))
			die("cannot list the kernel's events: %m");
	}
}

void catalog_close(struct catalog *catalog)
{
	free(catalog->events);
	free(catalog->syscalls);
	close_fd(&catalog->device.fd);
}

const char *event_why_unavailable(const struct ltt_event_info *event)
{
	if (event->flags & LTT_EVENT_NEEDS_PATCHES)
		return "only a kernel with ltt's patches has it";
	if (event->flags & LTT_EVENT_NO_HOOK)
		return "the module found no working hook for it in this kernel";
	return NULL;
}

static bool is_default(const char *glob)
{
	return !strcasecmp(glob, "default");
}

static bool event_matches(const struct ltt_event_info *event, const char *glob)
{
	if (is_default(glob))
		return event->flags & LTT_EVENT_DEFAULT;
	return !strcasecmp(glob, "all") || !fnmatch(glob, event->name, FNM_CASEFOLD);
}

static __noreturn void unknown_event(const struct catalog *catalog, const char *glob)
{
	struct nearest nearest = { .word = glob };

	nearest_offer(&nearest, "default");
	for (u32 i = 0; i < catalog->device.info.nr_events; i++)
		nearest_offer(&nearest, catalog->events[i].name);
	die("unknown event '%s'; did you mean '%s'? 'lttctl list' shows them all",
	    glob, nearest.name);
}

static void event_set_add(struct ltt_event_set *set, u32 index)
{
	set->bits[index / 64] |= (u64)1 << (index % 64);
}

static void select_glob(const struct catalog *catalog, const char *glob, bool to_record,
			struct ltt_event_set *set)
{
	const struct ltt_event_info *unavailable = NULL;
	bool found = false;

	for (u32 i = 0; i < catalog->device.info.nr_events; i++) {
		const struct ltt_event_info *event = &catalog->events[i];

		/* It would most likely be in the default set, so the user must hear of it. */
		if (to_record && is_default(glob) && (event->flags & LTT_EVENT_NO_HOOK))
			event_set_add(set, i);
		if (!event_matches(event, glob))
			continue;
		event_set_add(set, i);
		if (to_record && event_why_unavailable(event))
			unavailable = unavailable ?: event;
		else
			found = true;
	}
	if (!found && unavailable)
		die("cannot record %s: %s; 'lttctl list' shows what this kernel can give",
		    unavailable->name, event_why_unavailable(unavailable));
	if (!found)
		unknown_event(catalog, glob);
}

static void deselect_glob(const struct catalog *catalog, const char *glob,
			  struct ltt_event_set *set)
{
	struct ltt_event_set unwanted = { 0 };

	select_glob(catalog, glob, false, &unwanted);
	for (size_t i = 0; i < ARRAY_SIZE(set->bits); i++)
		set->bits[i] &= ~unwanted.bits[i];
}

void catalog_select_events(const struct catalog *catalog, char *list, bool to_record,
			   struct ltt_event_set *set)
{
	const char *glob = value_next_word(&list);

	if (!glob)
		die("the list of events is empty");
	if (*glob == '-' && !memcmp(set, &(struct ltt_event_set){ 0 }, sizeof(*set)))
		die("there is nothing to leave '%s' out of; write 'default,%s'", glob + 1, glob);
	for (; glob; glob = value_next_word(&list)) {
		if (*glob == '-')
			deselect_glob(catalog, glob + 1, set);
		else
			select_glob(catalog, glob, to_record, set);
	}
}

static void drop_flagged(const struct catalog *catalog, struct ltt_event_set *set, u32 flag,
			 const char *reason)
{
	char names[ERROR_SIZE] = "";

	for (u32 i = 0; i < catalog->device.info.nr_events; i++) {
		size_t used = strlen(names);

		if (!event_set_has(set, i) || !(catalog->events[i].flags & flag))
			continue;
		set->bits[i / 64] &= ~((u64)1 << (i % 64));
		snprintf(names + used, sizeof(names) - used, "%s%s", used ? ", " : "",
			 catalog->events[i].name);
	}
	if (*names)
		warn("note: leaving out %s: %s", reason, names);
}

void catalog_drop_unavailable(const struct catalog *catalog, struct ltt_event_set *set)
{
	drop_flagged(catalog, set, LTT_EVENT_NEEDS_PATCHES,
		     "what only a kernel with ltt's patches has");
	drop_flagged(catalog, set, LTT_EVENT_NO_HOOK,
		     "what this kernel has no working hook for");
}

static void fetch_syscalls(struct catalog *catalog)
{
	u32 count = catalog->device.info.nr_syscalls;

	catalog->syscalls = resize_array(NULL, count, sizeof(*catalog->syscalls));
	for (u32 i = 0; i < count; i++) {
		catalog->syscalls[i] = (struct ltt_syscall_info){ .index = i };
		if (ioctl(catalog->device.fd, LTT_IOC_SYSCALL_INFO, &catalog->syscalls[i]))
			die("cannot list the kernel's syscalls: %m");
	}
}

int catalog_find_syscall(struct catalog *catalog, const char *glob, u32 from)
{
	struct nearest nearest = { .word = glob };
	u32 count = catalog->device.info.nr_syscalls;

	if (!catalog->syscalls)
		fetch_syscalls(catalog);
	for (u32 i = from; i < count; i++)
		if (!fnmatch(glob, catalog->syscalls[i].name, FNM_CASEFOLD))
			return i;
	if (from)
		return -1;

	for (u32 i = 0; i < count; i++)
		nearest_offer(&nearest, catalog->syscalls[i].name);
	die("unknown syscall '%s'; did you mean '%s'?", glob, nearest.name ?: "");
}
