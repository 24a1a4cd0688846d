/* SPDX-License-Identifier: GPL-2.0 */
/* What io_uring's requests need of the calls on sockets. */
#ifndef _LTT_STOCK_NET_H
#define _LTT_STOCK_NET_H

#include "call.h"

/* Begin the call of a request whose socket has the descriptor @fd. */
void ltt_bind_begin(int fd);
void ltt_connect_begin(int fd);
void ltt_listen_begin(int fd);

/* The request will be issued again, and may then fail without showing its address. */
void ltt_connect_postpone(struct ltt_call *call);

#endif /* _LTT_STOCK_NET_H */
