/* SPDX-License-Identifier: GPL-2.0 */
/* Made-up tasks, files and arguments, for the tracepoints and the state dump. */
#ifndef _HOST_WORLD_H
#define _HOST_WORLD_H

#include <linux/ltt.h>

#include "buffer/read.h"
#include "session/session.h"

/* No task has this id, so none is taken for the consumer. */
#define WORLD_CONSUMER	1

/* Where values come from. At first each depends on its name alone. */
struct world_source {
	u64 (*number)(const char *name);
	unsigned int (*count)(const char *name);
	const char *(*text)(const char *name);
};

extern struct world_source world_source;

/* Free every object, and give each CPU a new task. */
void world_renew(void);

/* These last until the next renewal. */
struct file *world_file(const char *name);
struct pt_regs *world_regs(const char *name);
struct ltt_endpoints *world_endpoints(const char *name);
struct ltt_mount *world_mount(const char *name);
struct ltt_place *world_place(const char *name);

/* A stopped session with these events, which end with NULL, or else with all. */
struct ltt_session *world_session(const struct ltt_config *config, const char *const *names);

#endif /* _HOST_WORLD_H */
