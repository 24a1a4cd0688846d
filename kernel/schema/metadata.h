/* SPDX-License-Identifier: GPL-2.0 */
/* A trace's description in CTF 1.8's language. */
#ifndef _LTT_METADATA_H
#define _LTT_METADATA_H

#include <linux/uuid.h>

#include "event.h"

/* What the metadata says of a session. */
struct ltt_trace_facts {
	const struct ltt_config *config;
	const uuid_t *uuid;
	const unsigned long *events;	/* enabled ever since the start */
	s64 epoch_offset;
	u64 boot_began;			/* 0 unless it is the session from boot */
	pid_t consumer;
	u32 profile_hz;
	u32 syscall_bias;		/* ns; 0 if it was not measured */
	bool filter_tasks, filter_syscalls;
};

/* The result is from vmalloc(). */
char *ltt_metadata_write(const struct ltt_trace_facts *facts, size_t *size);

#endif /* _LTT_METADATA_H */
