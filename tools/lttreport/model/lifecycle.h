/* SPDX-License-Identifier: GPL-2.0 */
/* The lives of threads and processes: their births, names, parents, cgroups and ends. */
#ifndef LTTREPORT_LIFECYCLE_H
#define LTTREPORT_LIFECYCLE_H

#include "model.h"

void lifecycle_event(struct model *model, struct thread *current, const struct event *event);
/* For a statedump_thread. NULL if the thread is past caring about. */
struct thread *lifecycle_dumped(struct model *model, const struct event *event);
void lifecycle_dumped_identity(struct model *model, const struct event *event);

#endif /* LTTREPORT_LIFECYCLE_H */
