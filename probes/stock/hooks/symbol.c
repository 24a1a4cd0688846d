// SPDX-License-Identifier: GPL-2.0
/* A module cannot call kallsyms_lookup_name(), but kprobes and printk can. */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "compat.h"
#include "machine.h"
#include "symbol.h"

/* From a syscall's wrapper to the deepest function that we hook. */
#define DEPTH_MAX	4

/* Where @address lies in its function, and that function's size. */
static bool __init symbol_extent(unsigned long address, unsigned long *offset, unsigned long *size)
{
	static char text[KSYM_SYMBOL_LEN] __initdata;
	const char *plus;

	sprint_symbol(text, address);
	plus = strchr(text, '+');
	/* A module's name would follow in brackets. */
	return plus && !strchr(text, '[') && sscanf(plus, "+%lx/%lx", offset, size) == 2;
}

/* A kprobe that is registered but disabled looks a name up, and changes no code. */
int __init ltt_symbols_find(const char *const *names, unsigned long *addresses, unsigned int count)
{
	struct kprobe *probes __free(kfree) = kcalloc(count, sizeof(*probes), GFP_KERNEL);
	struct kprobe **found __free(kfree) = kcalloc(count, sizeof(*found), GFP_KERNEL);
	unsigned long offset, size;
	int nr_found = 0;
	unsigned int i, j;

	if (!probes || !found)
		return -ENOMEM;
	for (i = 0; i < count; i++) {
		addresses[i] = 0;
		if (!names[i])
			continue;
		/* Two kprobes in one place would set the kernel's optimizer to work. */
		for (j = 0; j < i && !(names[j] && !strcmp(names[j], names[i]));)
			j++;
		if (j < i) {
			addresses[i] = addresses[j];
			continue;
		}
		probes[i].symbol_name = names[i];
		probes[i].flags = KPROBE_FLAG_DISABLED;
		if (register_kprobe(&probes[i]))
			continue;
		found[nr_found++] = &probes[i];
		if (symbol_extent((unsigned long)probes[i].addr, &offset, &size))
			addresses[i] = (unsigned long)probes[i].addr - offset;
	}
	unregister_kprobes(found, nr_found);
	return 0;
}

static bool __init reaches_within(unsigned long from, unsigned long to, unsigned int depth)
{
	unsigned long offset, size, at, target;

	if (!symbol_extent(from, &offset, &size) || offset)
		return false;
	for (at = from; at + LTT_CALL_SIZE <= from + size; at += LTT_CODE_ALIGN) {
		target = ltt_call_target(at);
		if (target == to)
			return true;
		if (depth && target && target - from >= size &&
		    reaches_within(target, to, depth - 1))
			return true;
	}
	return false;
}

bool __init ltt_symbol_reaches(unsigned long from, unsigned long to)
{
	unsigned int depth;

	for (depth = 0; depth < DEPTH_MAX; depth++)
		if (reaches_within(from, to, depth))
			return true;
	return false;
}

static noinline bool name_has_part(const char *const *parts, unsigned long address)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(name, address);
	while (*parts && !strstr(name, *parts))
		parts++;
	return *parts;
}

bool ltt_callers_have(struct ltt_callers *callers, unsigned long address)
{
	unsigned long *slot =
		&callers->known[hash_long(address, ilog2(ARRAY_SIZE(callers->known)))];
	unsigned long known = READ_ONCE(*slot);

	if ((known & ~1UL) != address << 1) {
		known = address << 1 | name_has_part(callers->parts, address);
		WRITE_ONCE(*slot, known);
	}
	return known & 1;
}
