// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "symbols.h"

#define CORE_BITS	15
#define MODULE_BITS	12
#define TRIES		16

/* Two sets with open addressing. An address that finds no room is just named every time. */
struct ltt_symbols {
	struct notifier_block notifier;
	unsigned long core[BIT(CORE_BITS)];
	unsigned long modules[BIT(MODULE_BITS)];	/* emptied when a module comes or goes */
};

static_assert(sizeof(struct ltt_symbols) <= LTT_SYMBOLS_MEMORY && KSYM_SYMBOL_LEN <= PATH_MAX);

/* The slot that has @address, or else an empty one for it; or NULL. */
static __always_inline unsigned long *slot_for(unsigned long *set, unsigned int bits,
					       unsigned long address)
{
	const unsigned int first = hash_long(address, bits);

	for (unsigned int i = 0; i < TRIES; i++) {
		unsigned long *slot = &set[(first + i) % BIT(bits)], held = READ_ONCE(*slot);

		if (held == address || !held)
			return slot;
	}
	return NULL;
}

static noinline void announce_new(struct ltt_stream *stream, unsigned long address,
				  unsigned long *in_core, unsigned long *in_modules)
{
	char text[KSYM_SYMBOL_LEN];
	const int length = sprint_symbol(text, address);
	unsigned long *slot = text[length - 1] == ']' ? in_modules : in_core;

	/* Nothing tells us when a BPF program gives its place to another. */
	if (ltt_write_symbol(stream, address, text) && slot && !strstarts(text, "bpf_prog_") &&
	    !strstarts(text, "bpf_trampoline_"))
		cmpxchg(slot, 0, address);
}

void ltt_symbols_announce(struct ltt_symbols *symbols, struct ltt_stream *stream,
			  const struct ltt_stack *stack)
{
	for (unsigned int i = 0; i < stack->nr_kernel; i++) {
		const unsigned long address = stack->kernel[i];
		unsigned long *in_core, *in_modules;

		if (likely(READ_ONCE(symbols->core[hash_long(address, CORE_BITS)]) == address))
			continue;
		in_core = slot_for(symbols->core, CORE_BITS, address);
		if (in_core && READ_ONCE(*in_core) == address)
			continue;
		in_modules = slot_for(symbols->modules, MODULE_BITS, address);
		if (!in_modules || READ_ONCE(*in_modules) != address)
			announce_new(stream, address, in_core, in_modules);
	}
}

unsigned long ltt_symbols_next(struct ltt_symbols *symbols, unsigned int *cursor,
			       char text[PATH_MAX])
{
	while (symbols && *cursor < BIT(CORE_BITS) + BIT(MODULE_BITS)) {
		const unsigned int i = (*cursor)++;
		const unsigned long address = i < BIT(CORE_BITS) ? READ_ONCE(symbols->core[i]) :
					      READ_ONCE(symbols->modules[i - BIT(CORE_BITS)]);

		if (address) {
			sprint_symbol(text, address);
			return address;
		}
	}
	return 0;
}

static int forget_modules(struct notifier_block *notifier, unsigned long action, void *module)
{
	struct ltt_symbols *symbols = container_of(notifier, struct ltt_symbols, notifier);

	for (unsigned int i = 0; i < BIT(MODULE_BITS); i++)
		WRITE_ONCE(symbols->modules[i], 0);
	return NOTIFY_OK;
}

struct ltt_symbols *ltt_symbols_create(void)
{
	struct ltt_symbols *symbols = vzalloc(sizeof(*symbols));

	if (!symbols)
		return NULL;
	symbols->notifier.notifier_call = forget_modules;
	register_module_notifier(&symbols->notifier);
	return symbols;
}

void ltt_symbols_destroy(struct ltt_symbols *symbols)
{
	if (symbols)
		unregister_module_notifier(&symbols->notifier);
	vfree(symbols);
}
