/* SPDX-License-Identifier: GPL-2.0 */
/* From a session to the files of a trace, which are added to if they exist. */
#ifndef _HOST_CONSUMER_H
#define _HOST_CONSUMER_H

#include "session/session.h"

/* As LTT_IOC_READ, into the subbuf_size bytes of @packet. */
long consumer_read(struct ltt_session *session, unsigned int cpu, u64 seq, void *packet);

void consumer_save_packet(const char *directory, const struct ltt_packet *packet);
void consumer_save_metadata(const char *directory, const struct ltt_session *session);

/* Make a state dump, and pass on each of its packets. */
void consumer_dump(struct ltt_session *session, void (*take)(struct ltt_packet *packet));

#endif /* _HOST_CONSUMER_H */
