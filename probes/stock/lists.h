/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks of each part of the kernel. */
#ifndef _LTT_STOCK_LISTS_H
#define _LTT_STOCK_LISTS_H

#include "hooks/hook.h"

extern struct ltt_hook ltt_aio_hooks[];
extern struct ltt_hook ltt_datagram_hooks[];
extern struct ltt_hook ltt_descriptor_hooks[];
extern struct ltt_hook ltt_exec_hooks[];
extern struct ltt_hook ltt_io_hooks[];
extern struct ltt_hook ltt_ipc_hooks[];
extern struct ltt_hook ltt_mode_hooks[];
extern struct ltt_hook ltt_mount_hooks[];
extern struct ltt_hook ltt_net_hooks[];
extern struct ltt_hook ltt_open_hooks[];
extern struct ltt_hook ltt_path_hooks[];
extern struct ltt_hook ltt_stat_hooks[];
extern struct ltt_hook ltt_syscall_hooks[];
extern struct ltt_hook ltt_uring_hooks[];

/* While the kernel's BTF is open. The first gives the sites that lack what they need of it. */
u64 ltt_mount_init(void);
void ltt_uring_init(void);

#endif /* _LTT_STOCK_LISTS_H */
