/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which code each process has at which address.
 *
 * The trace tells of each executable mapping as it is made, and the state dump of the older ones.
 * A gap can hide an exec or a dlopen(). So after one, a process's mappings are in doubt until a
 * stack or a dump shows that its "image" and the size of its code are still the same.
 */
#ifndef LTTREPORT_SPACES_H
#define LTTREPORT_SPACES_H

#include "objects.h"

struct space;

struct spaces *spaces_new(const struct model *model, struct objects *objects);
/* For each event up to the end of the first state dump, before the model has seen any. */
void spaces_foresee(struct spaces *spaces, const struct event *event);
/* As an observer of the model. */
void spaces_event(struct spaces *spaces, const struct thread *thread, const struct event *event);

/* These give NULL unless the answer is certain. */
const struct space *spaces_find(const struct spaces *spaces, int pid);
const struct space *spaces_of_stack(struct spaces *spaces, const struct event *event);

/* NULL if no file is mapped as code there. */
const struct site *space_locate(const struct spaces *spaces, const struct space *space,
				u64 address);

#endif /* LTTREPORT_SPACES_H */
