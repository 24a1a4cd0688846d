/* SPDX-License-Identifier: GPL-2.0 */
/* The work that is measured. Each job does it in a process and directory of its own. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

/* Under this name, the program exits at once. */
#define IDLE_PROGRAM	"idle"

struct workload {
	const char *name;
	void (*prepare)(void);		/* neither timed nor traced */
	void (*run)(long rounds);
};

/* NULL if there is none of that name. */
const struct workload *find_workload(const char *name);

#endif /* WORKLOADS_H */
