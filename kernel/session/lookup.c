// SPDX-License-Identifier: GPL-2.0
/* Finding tracepoints by name, since few of them are exported. */
#include <linux/moduleparam.h>
#include <linux/string.h>

#include "lookup.h"

static char *without[16];
module_param_array(without, charp, NULL, 0444);
MODULE_PARM_DESC(without, "Tracepoints and functions to treat as absent, with commas");

bool ltt_is_shunned(const char *name)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(without) && without[i]; i++)
		if (!strcmp(without[i], name))
			return true;
	return false;
}

struct search {
	const char *name;
	struct tracepoint *found;
};

static void compare(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

struct tracepoint *ltt_kernel_tracepoint(const char *name)
{
	struct search search = { .name = name };

	if (!ltt_is_shunned(name))
		for_each_kernel_tracepoint(compare, &search);
	return search.found;
}
