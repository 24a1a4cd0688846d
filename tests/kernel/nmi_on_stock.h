/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stands in for <linux/ltt.h> when tests/kernel/ltt_nmi_test.c is built for a
 * stock kernel. ltt.ko exports no tracepoint there, so the test passes in the
 * address of __traceiter_ltt_mark(), which calls the tracepoint's probes.
 */
#include <linux/moduleparam.h>

static unsigned long mark_probes;
module_param(mark_probes, ulong, 0);

static inline void trace_ltt_mark(const char *text)
{
	((int (*)(void *, const char *))mark_probes)(NULL, text);
}
