/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of ltt's events, compiled from a trace's metadata. */
#ifndef LTTREPORT_LAYOUT_H
#define LTTREPORT_LAYOUT_H

#include "input/event.h"

/* In an event's first byte, this says that its id and its whole time follow. */
#define EXTENDED_ID	255

struct layout {
	bool big_endian;
	unsigned int id_size;	/* of the id in an extended header */
	GPtrArray *classes;	/* by id, with holes; there are at least EXTENDED_ID */
};

/*
 * Compiles the @size bytes of @metadata that lie before its env block. The result is never
 * freed, and chunks with the same declarations share it. NULL and @problem if the text is
 * not as ltt writes it. @abi is interned.
 */
const struct layout *layout_get(const char *metadata, size_t size, const char *abi,
				const char **problem);

#endif /* LTTREPORT_LAYOUT_H */
