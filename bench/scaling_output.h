/* SPDX-License-Identifier: GPL-2.0 */
/* The part of scaling.c that is compiled as lttctl is, and not as the tracer. */
#ifndef BENCH_SCALING_OUTPUT_H
#define BENCH_SCALING_OUTPUT_H

#include <stdint.h>

struct ltt_packet;

/* These exit on failure. Closing deletes the trace. */
void output_open(const char *parent, uint32_t nr_cpus, const char *metadata);
void output_save(struct ltt_packet *header, const void *events);
void output_close(void);

#endif /* BENCH_SCALING_OUTPUT_H */
