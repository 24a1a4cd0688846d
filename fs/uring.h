/* SPDX-License-Identifier: GPL-2.0 */
/* Which requests of io_uring are reads and writes. */
#ifndef _LTT_URING_H
#define _LTT_URING_H

#include <linux/io_uring_types.h>

#include "compat.h"

static inline bool ltt_request_reads(const struct io_kiocb *req)
{
	return req->opcode == IORING_OP_READ || req->opcode == IORING_OP_READV ||
	       req->opcode == IORING_OP_READ_FIXED || req->opcode == IORING_OP_READV_FIXED ||
	       req->opcode == IORING_OP_READ_MULTISHOT;
}

static inline bool ltt_request_writes(const struct io_kiocb *req)
{
	return req->opcode == IORING_OP_WRITE || req->opcode == IORING_OP_WRITEV ||
	       req->opcode == IORING_OP_WRITE_FIXED || req->opcode == IORING_OP_WRITEV_FIXED;
}

#endif /* _LTT_URING_H */
