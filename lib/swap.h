/* SPDX-License-Identifier: GPL-2.0 */
/* Between our byte order and that of another machine. */
#ifndef LTT_LIB_SWAP_H
#define LTT_LIB_SWAP_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Reverse the bytes of an integer of any width, in place. */
#define SWAP(integer)	swap_bytes(&(integer), sizeof(integer))

static inline void swap_bytes(void *data, size_t size)
{
	unsigned char *first = data, *last = first + size - 1;

	for (; first < last; first++, last--) {
		unsigned char byte = *first;

		*first = *last;
		*last = byte;
	}
}

/* An unsigned integer of 1, 2, 4 or 8 bytes. */
static inline uint64_t load_integer(const void *data, size_t size, bool swapped)
{
	union {
		uint8_t byte;
		uint16_t half;
		uint32_t narrow;
		uint64_t wide;
	} value = { };

	memcpy(&value, data, size);
	if (swapped)
		swap_bytes(&value, size);
	if (size == sizeof(value.byte))
		return value.byte;
	if (size == sizeof(value.half))
		return value.half;
	return size == sizeof(value.narrow) ? value.narrow : value.wide;
}

#endif
