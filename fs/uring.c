// SPDX-License-Identifier: GPL-2.0
/* The reads and writes of io_uring. */
#include <linux/io_uring_types.h>

#include "compat.h"
#include "path.h"
#include "values.h"

/* Polled completions include other operations than these. */
void ltt_trace_uring(struct io_kiocb *req, int ret)
{
	struct ltt_path buffer;
	const char *name;
	bool write;

	switch (req->opcode) {
	case IORING_OP_READ:
	case IORING_OP_READV:
	case IORING_OP_READ_FIXED:
	case IORING_OP_READ_MULTISHOT:
		write = false;
		break;
	case IORING_OP_WRITE:
	case IORING_OP_WRITEV:
	case IORING_OP_WRITE_FIXED:
		write = true;
		break;
	default:
		return;
	}

	name = ltt_path_get(&buffer, req->file ? &req->file->f_path : NULL);
	if (write)
		trace_fs_uring_write(req->task, req->file, name, ret);
	else
		trace_fs_uring_read(req->task, req->file, name, ret);
	ltt_path_put(&buffer);
}
