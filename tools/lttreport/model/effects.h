/* SPDX-License-Identifier: GPL-2.0 */
/* For access.c: what the calls that have no event of their own do to files. */
#ifndef LTTREPORT_EFFECTS_H
#define LTTREPORT_EFFECTS_H

#include "access.h"

struct effects *effects_new(const struct model *model,
			    void (*handle)(void *, const struct access *), void *data);

/* At the exit of the thread's call. @looked_up is the name in its fs_lookup, or NULL. */
void effects_returned(struct effects *effects, struct thread *thread, s64 ret,
		      const char *looked_up);
/* For an mm_mmap or a statedump_mapping. @name is "" unless it shares a file. */
void effects_mapped(struct effects *effects, const struct thread *thread,
		    const struct event *event, const char *name);
/* For a fork or an exec, which copy and clear the mappings. */
void effects_process(struct effects *effects, const struct thread *thread,
		     const struct event *event);

#endif /* LTTREPORT_EFFECTS_H */
