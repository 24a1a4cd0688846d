/* SPDX-License-Identifier: GPL-2.0 */
/* What io_uring's requests need of fs_open. */
#ifndef _LTT_STOCK_OPEN_H
#define _LTT_STOCK_OPEN_H

struct open_how;

void ltt_open_begin(int dirfd, const struct open_how *how);

#endif /* _LTT_STOCK_OPEN_H */
