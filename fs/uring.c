// SPDX-License-Identifier: GPL-2.0
/* The reads and writes of io_uring. */
#include "path.h"
#include "schema/values.h"
#include "uring.h"

static void fire_transfer(struct io_kiocb *req, const struct file *file, bool write, int ret)
{
	struct ltt_path buffer ltt_uninitialized;
	const char *name = ltt_path_get(&buffer, file ? &file->f_path : NULL);
	const u64 ino = ltt_file_ino(file);
	const u32 dev = ltt_file_dev(file);

	if (write)
		trace_fs_uring_write(ltt_request_owner(req), name, dev, ino, ret);
	else
		trace_fs_uring_read(ltt_request_owner(req), name, dev, ino, ret);
	ltt_path_put(&buffer);
}

/* Polled completions include other operations, and requests that will be tried again. */
void ltt_trace_uring(struct io_kiocb *req, int ret)
{
	if ((ltt_request_reads(req) || ltt_request_writes(req)) && !(req->flags & REQ_F_REISSUE))
		fire_transfer(req, req->file, ltt_request_writes(req), ret);
}

void ltt_trace_uring_files(struct io_kiocb *req, const struct file *in, const struct file *out,
			   int ret)
{
	if (in)
		fire_transfer(req, in, false, ret);
	fire_transfer(req, out, true, ret);
}
