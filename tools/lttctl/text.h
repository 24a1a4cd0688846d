/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTCTL_TEXT_H
#define LTTCTL_TEXT_H

#include <stdio.h>

#include "util.h"

/* For a terminal: control characters and bytes that are not UTF-8 become \xNN. */
void print_text(FILE *out, const char *text);

/* With its quotes. Bytes that are not UTF-8 become U+FFFD. */
void print_json_string(FILE *out, const char *text);

struct short_text {
	char text[32];
};

/* "512 KiB", "1.5 MiB". The result lasts to the end of the calling expression. */
struct short_text size_text(u64 bytes);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

/* Finds, among the names offered, the one most like a mistyped word. */
struct nearest {
	const char *word;
	const char *name;
	unsigned int distance;
};

void nearest_offer(struct nearest *nearest, const char *name);

#endif
