/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RINGBUF_RECORD_H
#define RINGBUF_RECORD_H

#include <linux/types.h>

/* The lowest bit of the time tells the two kinds of record apart. */
#define TIME_OF_EXIT	1ULL

struct entry_record {
	__u64 time;
	__u64 ip;
	__s64 id;
};

struct exit_record {
	__u64 time;
	__s64 ret;
};

#endif
