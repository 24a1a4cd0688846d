// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "catalog.h"
#include "error.h"
#include "parse.h"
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

static bool event_matches(const struct ltt_event_info *event, const char *glob)
{
	if (!strcmp(glob, "default"))
		return event->flags & LTT_EVENT_DEFAULT;
	return !fnmatch(glob, event->name, 0);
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

void catalog_select_events(const struct catalog *catalog, char *list, struct ltt_event_set *set)
{
	const char *glob = next_word(&list);

	if (!glob)
		die("the list of events is empty");
	for (; glob; glob = next_word(&list)) {
		bool found = false;

		for (u32 i = 0; i < catalog->device.info.nr_events; i++) {
			if (event_matches(&catalog->events[i], glob)) {
				set->bits[i / 64] |= (u64)1 << (i % 64);
				found = true;
			}
		}
		if (!found)
			unknown_event(catalog, glob);
	}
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
		if (!fnmatch(glob, catalog->syscalls[i].name, 0))
			return i;
	if (from)
		return -1;

	for (u32 i = 0; i < count; i++)
		nearest_offer(&nearest, catalog->syscalls[i].name);
	die("unknown syscall '%s'; did you mean '%s'?", glob, nearest.name ?: "");
}
