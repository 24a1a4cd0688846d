/* SPDX-License-Identifier: GPL-2.0 */
/* The other ends of this machine's sockets, as the kernel tells them now. A socket is its inode. */
#ifndef LTT_TRACE_PEERS_H
#define LTT_TRACE_PEERS_H

#include "util.h"

/* Of a unix or a TCP socket; 0 if there is none on this machine. */
u64 socket_peer(u64 socket);
bool socket_is_tcp(u64 socket);
/* Whether it is connected to an X server or a Wayland compositor. */
bool socket_leads_to_display(u64 socket);

#endif /* LTT_TRACE_PEERS_H */
