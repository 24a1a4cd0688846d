/* SPDX-License-Identifier: GPL-2.0 */
/* The state dump's view of files. */
#ifndef _LTT_DUMP_FILES_H
#define _LTT_DUMP_FILES_H

#include "writer.h"

extern struct ltt_event *const ltt_dump_file_events[];

/* These return -ESRCH if @task no longer has what was asked for. */
int ltt_dump_descriptors(struct ltt_dump *dump, struct task_struct *task);
int ltt_dump_directories(struct ltt_dump *dump, struct task_struct *task);
int ltt_dump_exe(struct ltt_dump *dump, struct task_struct *task);

int ltt_dump_mappings(struct ltt_dump *dump, struct task_struct *task);

#endif /* _LTT_DUMP_FILES_H */
