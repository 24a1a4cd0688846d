// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checksum.h"
#include "crc32c.h"

#define SEAL_KEY	"\tmetadata_checksum = "
#define SEAL_SIZE	sizeof(SEAL_KEY "4294967295;\n" METADATA_END)

static uint32_t own_checksum(const struct checksum *checksum)
{
	return htole32(crc32c(checksum, offsetof(struct checksum, self)));
}

struct checksum checksum_make(const void *header, const void *events, size_t size)
{
	struct checksum checksum = {
		.header = htole32(crc32c(header, sizeof(struct ltt_packet))),
		.events = htole32(crc32c(events, size)),
	};

	checksum.self = own_checksum(&checksum);
	return checksum;
}

bool checksum_is_intact(const struct checksum *checksum)
{
	return checksum->self == own_checksum(checksum);
}

/* Where the seal at the end begins, or NULL. A string cannot imitate it: none holds a tab. */
static const char *find_seal(const char *text, size_t length)
{
	const size_t tail = length < SEAL_SIZE ? length : SEAL_SIZE;

	return memmem(text + length - tail, tail, SEAL_KEY, strlen(SEAL_KEY));
}

/* Writes all that follows the @length bytes of @text. */
static void format_seal(char seal[SEAL_SIZE], const char *text, size_t length)
{
	snprintf(seal, SEAL_SIZE, SEAL_KEY "%" PRIu32 ";\n" METADATA_END, crc32c(text, length));
}

char *metadata_seal(const char *text)
{
	const size_t tail = strlen(METADATA_END);
	size_t length = strlen(text);
	const char *old = find_seal(text, length);
	char *sealed;

	if (length < tail || strcmp(text + length - tail, METADATA_END))
		return strdup(text);
	length = old ? (size_t)(old - text) : length - tail;
	sealed = malloc(length + SEAL_SIZE);
	if (sealed)
		format_seal(mempcpy(sealed, text, length), text, length);
	return sealed;
}

enum seal metadata_check_seal(const char *text, size_t length)
{
	const char *found = find_seal(text, length);
	char right[SEAL_SIZE];

	if (!found)
		return SEAL_ABSENT;
	format_seal(right, text, found - text);
	return found + strlen(right) == text + length && !memcmp(found, right, strlen(right)) ?
	       SEAL_INTACT : SEAL_BROKEN;
}
