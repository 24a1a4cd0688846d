// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "offset.h"

#define SECOND			INT64_C(1000000000)
#define OFFSET_SECONDS		"\toffset_s = "
#define OFFSET_NANOSECONDS	";\n\toffset = "

/* The two assignments lie from *@begin up to *@end. Without them, *@begin is NULL. */
static int64_t find_offset(const char *metadata, const char **begin, char **end)
{
	int64_t seconds;

	*end = NULL;
	*begin = strstr(metadata, OFFSET_SECONDS);
	if (!*begin)
		return 0;
	seconds = strtoll(*begin + strlen(OFFSET_SECONDS), end, 10);
	if (!strncmp(*end, OFFSET_NANOSECONDS, strlen(OFFSET_NANOSECONDS)))
		return seconds * SECOND + strtoll(*end + strlen(OFFSET_NANOSECONDS), end, 10);
	*begin = NULL;
	return 0;
}

int64_t metadata_offset(const char *metadata)
{
	const char *begin;
	char *end;

	return find_offset(metadata, &begin, &end);
}

int metadata_set_offset(char **metadata, int64_t offset)
{
	int64_t nanoseconds = (offset % SECOND + SECOND) % SECOND;
	const char *begin;
	char *end, *text;

	if (find_offset(*metadata, &begin, &end) == offset)
		return 0;
	if (!begin) {
		errno = EPROTO;
		return -1;
	}
	if (asprintf(&text, "%.*s" OFFSET_SECONDS "%" PRId64 OFFSET_NANOSECONDS "%" PRId64 "%s",
		     (int)(begin - *metadata), *metadata, (offset - nanoseconds) / SECOND,
		     nanoseconds, end) < 0)
		return -1;
	free(*metadata);
	*metadata = text;
	return 0;
}
