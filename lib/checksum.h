/* SPDX-License-Identifier: GPL-2.0 */
/* The checksums of packets and of metadata. docs/trace-format.md has the format. */
#ifndef LTT_LIB_CHECKSUM_H
#define LTT_LIB_CHECKSUM_H

#include <stdbool.h>
#include <stdint.h>

#include "packet.h"

/* An entry of the file NAME_CHECKSUMS. Each field is a little-endian CRC-32C. */
struct checksum {
	uint32_t header;
	uint32_t events;
	uint32_t self;		/* of the two above */
};

/* @header is as it is in the file, and @size is that of @events. */
struct checksum checksum_make(const void *header, const void *events, size_t size);
bool checksum_is_intact(const struct checksum *checksum);

/* Metadata ends with its env block, and so with this. */
#define METADATA_END	"};\n"

/* The last line of the env block, the seal, holds the checksum of all text before it. */
enum seal { SEAL_ABSENT, SEAL_INTACT, SEAL_BROKEN };

/* A copy of @text with a new seal, for free(); or NULL. Text with another end gets none. */
char *metadata_seal(const char *text);
enum seal metadata_check_seal(const char *text, size_t length);

#endif /* LTT_LIB_CHECKSUM_H */
