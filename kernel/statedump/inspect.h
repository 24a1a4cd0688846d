/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about other threads, and about interrupts. For task context. */
#ifndef _LTT_DUMP_INSPECT_H
#define _LTT_DUMP_INSPECT_H

#include <linux/path.h>

#include "peek/holders.h"
#include "task.h"

struct ltt_shared_map {
	unsigned long start, end;
	bool writable;
	struct path path;
};

int ltt_task_syscall(struct task_struct *task, u64 *arg0);
bool ltt_task_futex(struct task_struct *task, struct ltt_holder *holder);
struct file *ltt_task_exe(struct task_struct *task);
int ltt_task_next_mapping(struct task_struct *task, struct ltt_shared_map *mapping);
bool ltt_irq_name(unsigned int irq, char name[LTT_IRQ_NAME_SIZE]);

#endif /* _LTT_DUMP_INSPECT_H */
