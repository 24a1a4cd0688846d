/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pids and tids of a Perfetto export. Each process and each thread has its own, even if
 * the kernel used a number twice or two hosts used the same one. As in the kernel, a process
 * shares its id with its first thread and with no other.
 */
#ifndef LTTREPORT_PERFETTO_IDS_H
#define LTTREPORT_PERFETTO_IDS_H

#include "model/model.h"

/* The ids that have been given out, on all hosts. */
struct id_space *id_space_new(void);
/* One host's. The model needs NEEDS_DEAD. */
struct ids *ids_new(struct id_space *space);

/* These two take a real thread, and always give it the same answer. */
int ids_tid(struct ids *ids, const struct thread *thread);
int ids_pid(struct ids *ids, const struct thread *thread);
/* Whether ids_tid() has been asked about it. */
bool ids_has_thread(const struct ids *ids, const struct thread *thread);

/* A made-up process, with a thread for each CPU. */
int ids_cpus_pid(const struct ids *ids);
int ids_cpu_tid(struct ids *ids, unsigned int cpu);
bool ids_has_cpu(const struct ids *ids, unsigned int cpu);

#endif /* LTTREPORT_PERFETTO_IDS_H */
