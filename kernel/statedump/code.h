/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LTT_DUMP_CODE_H
#define _LTT_DUMP_CODE_H

#include "writer.h"

extern struct ltt_event *const ltt_dump_code_events[];

/* The executable mappings of @task's process. */
int ltt_dump_code(struct ltt_dump *dump, struct task_struct *task);
int ltt_dump_symbols(struct ltt_dump *dump);

#endif /* _LTT_DUMP_CODE_H */
