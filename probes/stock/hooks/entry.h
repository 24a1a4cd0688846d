/* SPDX-License-Identifier: GPL-2.0 */
/* Entry hooks. */
#ifndef _LTT_STOCK_ENTRY_H
#define _LTT_STOCK_ENTRY_H

#include "hook.h"

/* Whether this kernel can have any. */
bool ltt_entry_hooks_possible(void);

void ltt_entry_hooks_init(struct ltt_hook *const *lists);
void ltt_entry_hooks_exit(void);

/* Arm exactly those that one of @sites needs. */
int ltt_entry_hooks_set(struct ltt_hook *const *lists, u64 sites);

#endif /* _LTT_STOCK_ENTRY_H */
