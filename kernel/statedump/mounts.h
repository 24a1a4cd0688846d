/* SPDX-License-Identifier: GPL-2.0 */
/* The host's mounts, in the state dump. */
#ifndef _LTT_DUMP_MOUNTS_H
#define _LTT_DUMP_MOUNTS_H

#include "writer.h"

extern struct ltt_event *const ltt_dump_mount_events[];

int ltt_dump_mounts(struct ltt_dump *dump);

#endif /* _LTT_DUMP_MOUNTS_H */
