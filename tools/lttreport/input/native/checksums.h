/* SPDX-License-Identifier: GPL-2.0 */
/* The checksums of a chunk's packets. A packet's are found by that of its header. */
#ifndef LTTREPORT_CHECKSUMS_H
#define LTTREPORT_CHECKSUMS_H

#include "lib/checksum.h"
#include "util.h"

struct checksums {
	GArray *entries;	/* the intact ones, sorted */
	bool exist;		/* the chunk has the file */
	bool whole;		/* no packet lacks an entry, so a header without one is damaged */
};

/* @count is how many the recorder says that it wrote, or -1 if it does not say. */
void checksums_load(struct checksums *checksums, const char *directory, s64 count);
void checksums_free(struct checksums *checksums);

/* @header is as it is in the file. */
bool checksums_know(const struct checksums *checksums, const void *header);
bool checksums_match(const struct checksums *checksums, const void *header, const void *events,
		     size_t size);

#endif /* LTTREPORT_CHECKSUMS_H */
