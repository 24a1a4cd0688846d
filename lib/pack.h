/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A rearrangement of a packet's events that makes them compress a third better.
 *
 * The times in the events' headers are noise amid bytes that repeat. So each is
 * replaced with its event's length, and the differences between the times follow the
 * events in three planes: all low bytes, all middle bytes, and all high bytes.
 */
#ifndef LTT_LIB_PACK_H
#define LTT_LIB_PACK_H

#include <stdint.h>

#include "packet.h"

#define PACK_PLANES	3

/* The size of each plane, for a packet with this header. */
size_t pack_plane_size(const struct ltt_packet *header);

/*
 * @events are in our byte order, and have room for the planes after them. @length gives
 * that of the event at @event, which has @left bytes of the packet. If it is wrong, the
 * result compresses badly, but unpack() still restores it.
 */
void pack(const struct ltt_packet *header, uint8_t *events,
	  size_t (*length)(const void *data, const uint8_t *event, size_t left), const void *data);

/* Returns false if @events cannot have come from pack(). */
bool unpack(const struct ltt_packet *header, uint8_t *events, bool big_endian);

#endif /* LTT_LIB_PACK_H */
