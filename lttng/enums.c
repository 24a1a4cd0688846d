// SPDX-License-Identifier: GPL-2.0
/* The tracer's tables of labels, as LTTng's enumerations. */
#include "bridge.h"
#include "schema/labels.h"
#include "schema/syscalls.h"

/* A table's worth for each ABI's calls, and one for all other labels. */
#define MAX_LABELS	((LTT_NR_ABIS + 1) * LTT_SYSCALL_SLOTS)

struct lttng_kernel_enum_desc __enum_ltt_abis = { .name = "ltt_abis" };
struct lttng_kernel_enum_desc __enum_ltt_families = { .name = "ltt_families" };
struct lttng_kernel_enum_desc __enum_ltt_syscalls = { .name = "ltt_syscalls" };

static struct lttng_kernel_enum_entry entries[MAX_LABELS];
static const struct lttng_kernel_enum_entry *pointers[MAX_LABELS];
static unsigned int nr_entries;

/* The calls for one enumeration must follow each other. */
static void __init enum_add(struct lttng_kernel_enum_desc *desc, const char *name, s64 value)
{
	struct lttng_kernel_enum_entry *entry = &entries[nr_entries];

	if (WARN_ON_ONCE(nr_entries == MAX_LABELS))
		return;
	entry->string = name;
	entry->start.value = value;
	entry->start.signedness = value < 0;
	entry->end = entry->start;

	if (!desc->nr_entries++)
		desc->entries = &pointers[nr_entries];
	pointers[nr_entries++] = entry;
}

void __init ltt_bridge_enums_init(void)
{
	const struct ltt_label *label;
	unsigned int abi;

	for (label = ltt_abis; label->name; label++)
		enum_add(&__enum_ltt_abis, label->name, label->value);
	for (label = ltt_families; label->name; label++)
		enum_add(&__enum_ltt_families, label->name, label->value);
	for (abi = 0; abi < LTT_NR_ABIS; abi++)
		for (label = ltt_syscalls[abi]; label->name; label++)
			enum_add(&__enum_ltt_syscalls, label->name,
				 ltt_bridge_syscall(abi, label->value));
}
