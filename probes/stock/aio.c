// SPDX-License-Identifier: GPL-2.0
/* The reads and writes of io_submit(). */
#include <linux/aio_abi.h>
#include <linux/fs.h>

#include "lists.h"
#include "sites.h"

#define SITES_AIO	(SITE(fs_aio_submit) | SITE(fs_aio_complete))

static void on_aio_read(const unsigned long *args)
{
	ltt_trace(fs_aio_submit, (struct kiocb *)args[0], ((struct iocb *)args[1])->aio_fildes,
		  false);
}

static void on_aio_write(const unsigned long *args)
{
	ltt_trace(fs_aio_submit, (struct kiocb *)args[0], ((struct iocb *)args[1])->aio_fildes,
		  true);
}

static void on_aio_complete(const unsigned long *args)
{
	ltt_trace(fs_aio_complete, (struct kiocb *)args[0], args[1]);
}

struct ltt_hook ltt_aio_hooks[] = {
	{ { "aio_read" }, "kiocb,iocb", "sys_io_submit", SITES_AIO, .entry = on_aio_read },
	{ { "aio_write" }, "kiocb,iocb", "sys_io_submit", SITES_AIO, .entry = on_aio_write },
	{ { "aio_complete_rw" }, "kiocb,int", .sites = SITES_AIO, .entry = on_aio_complete },
	{ }
};
