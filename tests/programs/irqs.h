/* SPDX-License-Identifier: GPL-2.0 */
/* The interrupts that have handlers, by sysfs: /proc/interrupts hides some. */
#ifndef IRQS_H
#define IRQS_H

#include <glob.h>

#include "truth.h"

static inline void note_irqs(const char *kind)
{
	char *actions, *counts;
	glob_t irqs = { };
	long long begin;
	size_t i;

	glob("/sys/kernel/irq/*", 0, NULL, &irqs);
	for (i = 0; i < irqs.gl_pathc; i++) {
		actions = read_text(format("%s/actions", irqs.gl_pathv[i]));
		/* One without a name only leads to another controller. */
		if (!*actions || !strcmp(actions, "(null)\n"))
			continue;
		*strchr(actions, '\n') = '\0';
		begin = now();
		counts = read_text(format("%s/per_cpu_count", irqs.gl_pathv[i]));
		note("%s irq=%s actions=%s counts=%s begin=%lld end=%lld", kind,
		     strrchr(irqs.gl_pathv[i],
			     '/') + 1, quote(actions), quote(counts), begin, now());
	}
}

#endif /* IRQS_H */
