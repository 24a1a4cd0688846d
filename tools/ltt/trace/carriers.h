/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes that carry our output to the user: the rest of a pipeline, tmux, sshd, a
 * terminal emulator and its display server. Each line would make them call, and each of their
 * calls would make a line. So their calls are not shown.
 */
#ifndef LTT_TRACE_CARRIERS_H
#define LTT_TRACE_CARRIERS_H

#include "util.h"

struct carriers;

/* @output is our descriptor. */
struct carriers *carriers_new(int output);
/* Looks for them again if that is due. */
void carriers_refresh(struct carriers *carriers);
/* Whether process @pid is one. The first time that it is, the user is told. */
bool carriers_hide(struct carriers *carriers, int pid, const char *comm);

#endif /* LTT_TRACE_CARRIERS_H */
