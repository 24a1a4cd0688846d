/* SPDX-License-Identifier: GPL-2.0 */
/* What the benchmarks of the tracer's host build share: this machine's clock, and the pair. */
#ifndef BENCH_NATIVE_H
#define BENCH_NATIVE_H

#include <time.h>

#include "world.h"

u64 read_clock(clockid_t clock);
/* Give the timekeeper the rate of this machine's TSC. */
void calibrate(void);
/* A tick of the timekeeper, whose clock source then has this VDSO_CLOCKMODE_*. */
void update_clock(int mode);
void sort_figures(double *values, size_t count);

#define CALL_PROBE(event, ...)						\
	((probe_of_##event *)__tracepoint_##event.probes->function)	\
		(__tracepoint_##event.probes->data, __VA_ARGS__)

static inline void syscall_pair(void)
{
	static struct pt_regs regs = { .ip = 0x7f0102030405 };

	CALL_PROBE(kernel_arch_syscall_entry, &regs, __NR_getppid);
	CALL_PROBE(kernel_arch_syscall_exit, 1);
}

#endif /* BENCH_NATIVE_H */
