/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTCTL_MODULE_H
#define LTTCTL_MODULE_H

/* Load ltt.ko with modprobe. A failure names the cause and the remedy. */
int module_load(void);

#endif
