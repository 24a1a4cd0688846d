/* SPDX-License-Identifier: GPL-2.0 */
/* What must be set up when a thread is first met, and cleared away when it has gone. */
#ifndef LTTREPORT_PRESENCE_H
#define LTTREPORT_PRESENCE_H

#include "registry.h"

/* The living thread with this id, which is made if there is none. */
struct thread *thread_get(struct model *model, int tid, int pid);
void thread_set_pid(struct model *model, struct thread *thread, int pid);
void thread_end(struct model *model, struct thread *thread);

/* Leaves the CPU to its stand-in, and the thread that was on it unseen. */
void cpu_vacate(struct model *model, struct cpu *cpu);

#endif /* LTTREPORT_PRESENCE_H */
