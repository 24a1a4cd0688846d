/* SPDX-License-Identifier: GPL-2.0 */
/* The names of values that more than one file's events show. */
#ifndef _LTT_LABELS_H
#define _LTT_LABELS_H

#include "event.h"

extern const struct ltt_label ltt_families[];
extern const struct ltt_label ltt_futex_kinds[];
extern const struct ltt_label ltt_task_states[];

#endif /* _LTT_LABELS_H */
