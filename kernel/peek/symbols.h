/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel addresses that a session's stacks have held. Each is named once, when it is first
 * met, and again in every state dump. So a trace needs no copy of /proc/kallsyms.
 */
#ifndef _LTT_PEEK_SYMBOLS_H
#define _LTT_PEEK_SYMBOLS_H

#include "schema/stack.h"

#define LTT_SYMBOLS_MEMORY	(40960 * sizeof(long))

struct ltt_symbols;

struct ltt_symbols *ltt_symbols_create(void);
void ltt_symbols_destroy(struct ltt_symbols *symbols);

/* Write an event for each of the stack's addresses that is new. With interrupts off. */
void ltt_symbols_announce(struct ltt_symbols *symbols, struct ltt_stream *stream,
			  const struct ltt_stack *stack);

/* Names the next address from *@cursor on, which starts as 0. Returns it, or 0 at the end. */
unsigned long ltt_symbols_next(struct ltt_symbols *symbols, unsigned int *cursor,
			       char text[PATH_MAX]);

#endif /* _LTT_PEEK_SYMBOLS_H */
