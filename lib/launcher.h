/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTT_LIB_LAUNCHER_H
#define LTT_LIB_LAUNCHER_H

/*
 * "lttctl record" forks before it starts the session, and the child waits under
 * this name until it may exec. lttreport does not charge that wait to the command.
 */
#define LAUNCHER_NAME	"lttctl-launch"

#endif /* LTT_LIB_LAUNCHER_H */
