/* SPDX-License-Identifier: GPL-2.0 */
/* The state dump's walk over threads and interrupts. */
#ifndef _LTT_DUMP_THREADS_H
#define _LTT_DUMP_THREADS_H

#include "writer.h"

extern struct ltt_event *const ltt_dump_thread_events[];

int ltt_dump_system(struct ltt_dump *dump);

#endif /* _LTT_DUMP_THREADS_H */
