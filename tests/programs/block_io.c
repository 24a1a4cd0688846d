// SPDX-License-Identifier: GPL-2.0
/* Direct I/O to a loop device, one request at a time. */
#include <linux/fs.h>
#include <linux/loop.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "truth.h"

#define SECTOR	512
#define BLOCK	4096
/* Its sector's number needs more than 32 bits. */
#define FAR	(3LL << 40)

static char data[2 * BLOCK] __attribute__((aligned(BLOCK)));
static int disk;

static void expect_request(const char *op, long long offset, long size, int ret)
{
	char *request = format("dev=%lu sector=%lld op=%s bytes=%ld",
			       (unsigned long)status_of(disk).st_rdev, offset / SECTOR, op, size);

	expect("block_rq_issue %s", request);
	expect("block_rq_complete %s ret=%d", request, ret);
}

int main(void)
{
	int backing = must(memfd_create("disk", MFD_ALLOW_SEALING));
	int control = must(open("/dev/loop-control", O_RDWR));
	struct loop_config config = { .fd = backing, .info.lo_flags = LO_FLAGS_AUTOCLEAR };
	unsigned long long range[] = { 16 * PAGE, 2 * PAGE };

	must(ftruncate(backing, 2 * FAR));
	disk = must(open(format("/dev/loop%ld", must(ioctl(control, LOOP_CTL_GET_FREE))),
			 O_RDWR | O_DIRECT));
	must(ioctl(disk, LOOP_CONFIGURE, &config));

	topic("block");
	expect_request("WRITE", 3 * SECTOR, STEP(pwrite(disk, data, 2 * BLOCK, 3 * SECTOR)), 0);
	expect_request("READ", FAR, STEP(pread(disk, data, SECTOR, FAR)), 0);
	STEP(ioctl(disk, BLKDISCARD, range));
	expect_request("DISCARD", range[0], range[1], 0);

	must(fcntl(backing, F_ADD_SEALS, F_SEAL_WRITE));
	FAIL(EIO, pwrite64, disk, data, BLOCK, WIDE(BLOCK));
	expect_request("WRITE", BLOCK, BLOCK, -EIO);

	topic("flush");
	STEP(fsync(disk));
	return 0;
}
