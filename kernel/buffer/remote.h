/* SPDX-License-Identifier: GPL-2.0 */
/* Working on another CPU's stream without interrupting that CPU. */
#ifndef _LTT_REMOTE_H
#define _LTT_REMOTE_H

#include "stream.h"

/*
 * With interrupts off and CPU hotplug held off. Succeeds only if the stream's
 * CPU is idle, or is a nohz_full CPU in user mode. Should that CPU wake and have
 * an event to write, it spins until ltt_remote_end(), so be brief.
 */
bool ltt_remote_begin(struct ltt_stream *stream);
void ltt_remote_end(struct ltt_stream *stream);

/* Have the stream's CPU close its packet before its next event. */
void ltt_remote_ask_flush(struct ltt_stream *stream);

#endif /* _LTT_REMOTE_H */
