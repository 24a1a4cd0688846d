/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracepoints that a patched kernel would have. Here the module defines
 * them, and hooks fire them. The probes cannot tell the difference.
 */
#ifndef _LTT_STOCK_SITES_H
#define _LTT_STOCK_SITES_H

#include <linux/ltt.h>

#include "compat.h"

#undef LTT_EVENT_FN
#define LTT_EVENT_FN(name, ...)	PARAMS(LTT_SITE_##name, LTT_NOTHING())

enum ltt_site {
#include <trace/events/ltt/syscall.h>
#include <trace/events/ltt/all.h>
#if defined(CONFIG_NET) && !defined(LTT_HAVE_SOCK_LENGTH)
	LTT_SITE_sock_send_length,
	LTT_SITE_sock_recv_length,
#endif
	LTT_NR_SITES
};

/* A set of sites is a u64. */
#define SITE(name)	BIT_ULL(LTT_SITE_##name)

#define SITES_PAIR	(SITE(kernel_arch_syscall_entry) | SITE(kernel_arch_syscall_exit))
#define SITES_TRAP	(SITE(kernel_trap_entry) | SITE(kernel_trap_exit))
#define SITES_FAULT	(SITE(kernel_page_fault_entry) | SITE(kernel_page_fault_exit))
#define SITES_IRQ	(SITE(kernel_irq_entry) | SITE(kernel_irq_exit))
#define SITES_RETURN	(SITE(kernel_user_return_entry) | SITE(kernel_user_return_exit))
#define SITES_URING	(SITE(fs_uring_read) | SITE(fs_uring_write))

/* Those that need no hook, since the helpers fire them beside other events. */
#define SITES_ADDED	(SITE(fs_place) | SITE(net_endpoints))

/* Those that wait for the result of a call, and that io_uring can cause too. */
#define SITES_REQUEST							\
	(SITE(fs_open) | SITE(fs_close) | SITE(fs_stat) | SITE(fs_unlink) |	\
	 SITE(fs_rmdir) | SITE(fs_mkdir) | SITE(fs_rename) | SITE(fs_link) |	\
	 SITE(fs_symlink) | SITE(fs_truncate) | SITE(fs_lookup) | SITE(net_socket) | \
	 SITE(net_bind) | SITE(net_connect) | SITE(net_listen) | SITE(net_accept))

/* Those whose hooks use a struct ltt_thread, or look for one. */
#define SITES_THREAD							\
	(GENMASK_ULL(LTT_NR_SITES - 1, 0) &				\
	 ~(SITES_TRAP | SITES_IRQ | SITES_RETURN | SITES_ADDED | SITE(ltt_mark)))

extern struct tracepoint *const ltt_sites[LTT_NR_SITES];
extern struct tracepoint *const ltt_miss_tracepoint;

/* The current thread would have had an event of one of @sites, but it cannot be given. */
void ltt_miss(u64 sites);

#endif /* _LTT_STOCK_SITES_H */
