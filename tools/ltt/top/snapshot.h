/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTT_TOP_SNAPSHOT_H
#define LTT_TOP_SNAPSHOT_H

#include "input/trace.h"

/*
 * Writes the packets that a live trace still has as a flight recording, in a new directory
 * below @parent. Returns a line for the user on how that went, for g_free().
 */
char *snapshot_save(const struct trace *trace, const char *parent);

#endif /* LTT_TOP_SNAPSHOT_H */
