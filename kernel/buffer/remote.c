// SPDX-License-Identifier: GPL-2.0
/*
 * The fast path has no lock and no barrier, so we cannot exclude a writer by
 * ourselves. RCU's context tracking does it for us. A CPU that RCU is not
 * watching runs no probe, and it changes its tracking state, with a full
 * barrier, before it runs one again. So if that state is the same before and
 * after we close the fast path, the next probe is sure to take the slow path,
 * where ltt_stream_take_back() waits for us.
 */
#include <linux/context_tracking_state.h>

#include "remote.h"

#ifdef CONFIG_CONTEXT_TRACKING_IDLE

static int tracking_state(unsigned int cpu)
{
	/* Pairs with the barrier in ct_state_inc(), which follows the CPU's last event. */
	return atomic_read_acquire(&per_cpu_ptr(&context_tracking, cpu)->state);
}

bool ltt_remote_begin(struct ltt_stream *stream)
{
	int state = tracking_state(stream->id);

	lockdep_assert_irqs_disabled();
	if (state & CT_RCU_WATCHING)
		return false;
	WRITE_ONCE(stream->remote, LTT_REMOTE_BUSY);
	WRITE_ONCE(stream->limit, NULL);
	/* Pairs with the barrier in ct_state_inc(), which precedes the CPU's next event. */
	smp_mb();
	if (tracking_state(stream->id) != state) {
		ltt_remote_end(stream);
		return false;
	}
	if (!stream->has_switches)
		stream->tid = (state & CT_STATE_MASK) == CT_STATE_IDLE ? 0 : -1;
	return true;
}

#else

/* A kernel for one CPU. */
bool ltt_remote_begin(struct ltt_stream *stream)
{
	return false;
}

#endif

void ltt_remote_end(struct ltt_stream *stream)
{
	/* Pairs with cmpxchg() in ltt_stream_take_back(). */
	smp_store_release(&stream->remote, LTT_REMOTE_DONE);
}

/* If the writer opens a packet just now, it reopens the fast path, and flushes late. */
void ltt_remote_ask_flush(struct ltt_stream *stream)
{
	WRITE_ONCE(stream->remote, LTT_REMOTE_FLUSH);
	WRITE_ONCE(stream->limit, NULL);
}
