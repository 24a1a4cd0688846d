/* SPDX-License-Identifier: GPL-2.0 */
/* Return hooks. */
#ifndef _LTT_STOCK_RETURN_H
#define _LTT_STOCK_RETURN_H

#include "hook.h"

int ltt_return_hook_arm(struct ltt_hook *hook);

/* Disarm those that none of @sites needs. */
void ltt_return_hooks_disarm(struct ltt_hook *const *lists, u64 sites);

#endif /* _LTT_STOCK_RETURN_H */
