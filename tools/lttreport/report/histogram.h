/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_HISTOGRAM_H
#define LTTREPORT_HISTOGRAM_H

#include "util.h"

#define HISTOGRAM_OCTAVES	64

/* Any number of values in bounded memory. Starts out as zeroes. */
struct histogram {
	u64 count, sum, min, max;
	/* Octave n has the values from 2^n, and octave 0 also 0. */
	u64 octaves[HISTOGRAM_OCTAVES];
	u64 *steps[HISTOGRAM_OCTAVES];
};

void histogram_add(struct histogram *histogram, u64 value);
/* By nearest rank, and within 1% of the true value. */
u64 histogram_percentile(const struct histogram *histogram, unsigned int percent);

#endif /* LTTREPORT_HISTOGRAM_H */
