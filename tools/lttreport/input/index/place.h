/* SPDX-License-Identifier: GPL-2.0 */
/* Which traces get an index, where it is kept, and how a stale one is recognized. */
#ifndef LTTREPORT_INDEX_PLACE_H
#define LTTREPORT_INDEX_PLACE_H

#include "format.h"

struct index_place {
	const char *directory;
	char *path;
	struct index_key key;
	const struct layout *layout;
	u64 size_limit;
};

/* False if @trace cannot have an index. @files chooses the one with descriptors and names. */
bool index_place_find(struct index_place *place, const struct trace *trace, bool files);
void index_place_clear(struct index_place *place);

#endif /* LTTREPORT_INDEX_PLACE_H */
