// SPDX-License-Identifier: GPL-2.0
/* Requests to block devices. */
#include <linux/blk-mq.h>
#include <trace/events/block.h>

#include "probe.h"

#define OP(name) { (__force int)REQ_OP_##name, #name }

static const struct ltt_label operations[] = {
	OP(READ), OP(WRITE), OP(FLUSH), OP(DISCARD), OP(SECURE_ERASE),
	OP(ZONE_APPEND), OP(WRITE_ZEROES), OP(DRV_IN), OP(DRV_OUT),
	{ }
};

#define LTT_REQUEST(rq)							\
	PARAMS(ltt_int(u32, dev, (rq)->q->disk ?			\
				 new_encode_dev(disk_devt((rq)->q->disk)) : 0), \
	       ltt_int(u64, sector, blk_rq_trace_sector(rq)),		\
	       ltt_enum(u8, operations, op, (__force u8)req_op(rq)))

LTT_PROBE(block_rq_issue, block_rq_issue, LTT_SCOPE_CPU,
	"A request was given to a block driver",
	TP_PROTO(struct request *rq),
	TP_ARGS(rq),
	LTT_REQUEST(rq),
	ltt_int(u32, bytes, blk_rq_bytes(rq)))

LTT_PROBE(block_rq_complete, block_rq_complete, LTT_SCOPE_CPU,
	"A block driver finished a request, or a part of one",
	TP_PROTO(struct request *rq, blk_status_t status, unsigned int bytes),
	TP_ARGS(rq, status, bytes),
	LTT_REQUEST(rq),
	ltt_int(u32, bytes, bytes),
	ltt_int(s32, ret, blk_status_to_errno(status)))

struct ltt_event *const ltt_block_events[] = {
	&ltt_event_block_rq_issue,
	&ltt_event_block_rq_complete,
	NULL
};
