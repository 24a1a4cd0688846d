/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/ltt. */
#ifndef _LTT_CONTROL_H
#define _LTT_CONTROL_H

int ltt_control_init(void);
void ltt_control_exit(void);

#endif /* _LTT_CONTROL_H */
