/* SPDX-License-Identifier: GPL-2.0 */
/* Checking hooks against the running kernel. */
#ifndef _LTT_STOCK_VERIFY_H
#define _LTT_STOCK_VERIFY_H

#include "hook.h"

/* Find the places of each hook, and decide whether it is usable. */
int ltt_hooks_verify(struct ltt_hook *const *lists);

#endif /* _LTT_STOCK_VERIFY_H */
