// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include <linux/ltt.h>

#include "names.h"
#include "values.h"

static bool is_numbered(const char *name, const char *prefix, uint64_t *number)
{
	size_t length = strlen(prefix);

	return !strncmp(name, prefix, length) &&
	       !value_parse_number(name + length, 0, UINT32_MAX, number);
}

bool name_parse_stream(const char *name, struct stream_name *stream)
{
	const char *end = strchrnul(name, '.');
	uint64_t id = LTT_STREAM_STATEDUMP;
	char plain[32] = "";

	if ((size_t)(end - name) >= sizeof(plain) || (*end && strcmp(end, SUFFIX_COMPRESSED)))
		return false;
	memcpy(plain, name, end - name);
	if (strcmp(plain, NAME_STATE) &&
	    (!is_numbered(plain, PREFIX_CPU, &id) || id == LTT_STREAM_STATEDUMP))
		return false;
	*stream = (struct stream_name){ id, *end };
	return true;
}

bool name_is_stream(const char *name)
{
	struct stream_name stream;

	return name_parse_stream(name, &stream);
}

bool name_is_subtrace(const char *name)
{
	uint64_t number;

	return is_numbered(name, PREFIX_CHUNK, &number) ||
	       is_numbered(name, PREFIX_SNAPSHOT, &number);
}
