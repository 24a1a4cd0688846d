/* SPDX-License-Identifier: GPL-2.0 */
/* A trace as libbabeltrace2 reads it. */
#ifndef _HOST_DECODE_H
#define _HOST_DECODE_H

#include <stdint.h>

struct decoder {
	/* @text is the event's name, then " name=value" for its context and fields. */
	void (*event)(uint32_t stream, uint64_t time, const char *text);
	void (*loss)(uint32_t stream, uint64_t count);
};

/* Exits if the library refuses the trace, or finds a packet missing. */
void decode(const char *directory, const struct decoder *decoder);

#endif /* _HOST_DECODE_H */
