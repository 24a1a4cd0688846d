/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_GUARD_H
#define LTTREPORT_GUARD_H

/* Between these, a crash ends the program with a message that blames the trace at @path. */
void guard_enter(const char *path);
void guard_leave(void);

#endif /* LTTREPORT_GUARD_H */
