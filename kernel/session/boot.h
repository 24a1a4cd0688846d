/* SPDX-License-Identifier: GPL-2.0 */
/* The session that the kernel's command line starts. */
#ifndef _LTT_BOOT_H
#define _LTT_BOOT_H

#include "session.h"

void ltt_boot_start(void);
bool ltt_boot_waiting(void);
struct ltt_session *ltt_boot_adopt(pid_t consumer);

#endif /* _LTT_BOOT_H */
