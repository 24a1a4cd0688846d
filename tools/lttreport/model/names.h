/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The true names (see mounts.h) of the files in events. They come from the events
 * just before: fs_place for a full path, and fs_resolved for a name as it was given.
 * Ask while the event is the current one. The dump's events have no @thread.
 */
#ifndef LTTREPORT_NAMES_H
#define LTTREPORT_NAMES_H

#include "model.h"

struct names *names_new(void);
void names_free(struct names *names);

/* For an event whose filename is a full path. Lasts until the next call. */
const char *names_full(struct model *model, const struct thread *thread,
		       const struct event *event);
/* Whether the kernel has marked that path as deleted. */
bool names_deleted(const struct model *model, const struct thread *thread);

/* Where the name in @field led, or NULL if the kernel did not say. */
const char *names_resolved(const struct model *model, const struct thread *thread,
			   const struct event *event, enum field field);

/* The directory in a task_root or a statedump_root. Lasts until the next call. */
const char *names_root(struct model *model, const struct event *event);

/* For the model itself, once all else has seen the event. */
void names_event(struct model *model, const struct thread *thread, const struct event *event);
void names_forget(struct model *model, const struct thread *thread);

#endif /* LTTREPORT_NAMES_H */
