/* SPDX-License-Identifier: GPL-2.0 */
/* The header of a packet: its byte order, and whether it can be believed. */
#ifndef LTT_LIB_PACKET_H
#define LTT_LIB_PACKET_H

#include <stdbool.h>
#include <stddef.h>

#include <linux/ltt.h>

/* Times lie below this, which is 146 years, so that two can be added. */
#define PACKET_TIME_LIMIT	(1ULL << 62)

static inline size_t packet_bytes(const struct ltt_packet *header)
{
	return header->packet_size / 8;
}

static inline void packet_set_bytes(struct ltt_packet *header, size_t bytes)
{
	header->content_size = 8 * bytes;
	header->packet_size = 8 * bytes;
}

/* Only the header: the events stay in the byte order that the metadata names. */
void packet_swap(struct ltt_packet *header);

/* Copies a header into our byte order. Returns whether it was in the other one. */
bool packet_load(struct ltt_packet *header, const void *bytes);

/* Whether the fields of @header agree with each other. */
bool packet_is_sound(const struct ltt_packet *header);

/* Whether @later can come anywhere after @earlier in one stream. */
bool packet_follows(const struct ltt_packet *earlier, const struct ltt_packet *later);

#endif /* LTT_LIB_PACKET_H */
