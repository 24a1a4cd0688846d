// SPDX-License-Identifier: GPL-2.0
/* Counts by power of two, with each power split into equal steps. */
#include "histogram.h"

#define STEP_BITS	6
#define STEPS		(1 << STEP_BITS)

/* The log2 of a step's width. */
static unsigned int step_shift(unsigned int octave)
{
	return octave > STEP_BITS ? octave - STEP_BITS : 0;
}

static u64 octave_start(unsigned int octave)
{
	return octave ? 1ULL << octave : 0;
}

void histogram_add(struct histogram *histogram, u64 value)
{
	unsigned int octave = 63 - __builtin_clzll(value | 1);

	if (!histogram->steps[octave])
		histogram->steps[octave] = g_new0(u64, STEPS);
	histogram->steps[octave][(value - octave_start(octave)) >> step_shift(octave)]++;
	histogram->octaves[octave]++;
	histogram->min = histogram->count++ ? MIN(histogram->min, value) : value;
	histogram->max = MAX(histogram->max, value);
	histogram->sum += value;
}

u64 histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	u64 rank = (histogram->count * percent + 99) / 100, middle;
	unsigned int octave = 0, step = 0;

	if (rank == histogram->count)
		return histogram->max;
	while (rank > histogram->octaves[octave])
		rank -= histogram->octaves[octave++];
	while (rank > histogram->steps[octave][step])
		rank -= histogram->steps[octave][step++];
	middle = octave_start(octave) + (((2ULL * step + 1) << step_shift(octave)) >> 1);
	return CLAMP(middle, histogram->min, histogram->max);
}
