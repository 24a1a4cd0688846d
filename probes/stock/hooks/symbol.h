/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's functions, by name and by address. */
#ifndef _LTT_STOCK_SYMBOL_H
#define _LTT_STOCK_SYMBOL_H

#include <linux/types.h>

/* Replace each name by the address of that function, or by 0 if it cannot be hooked. */
int ltt_symbols_find(const char *const *names, unsigned long *addresses, unsigned int count);

/* Whether the code at @from leads to the function @to, by a few direct calls. */
bool ltt_symbol_reaches(unsigned long from, unsigned long to);

/* A set of functions, and what is remembered about the return addresses seen so far. */
struct ltt_callers {
	const char *parts[6];		/* one of which is in the name; NULL last */
	unsigned long known[32];	/* address * 2 + whether it is in the set */
};

bool ltt_callers_have(struct ltt_callers *callers, unsigned long address);

#endif /* _LTT_STOCK_SYMBOL_H */
