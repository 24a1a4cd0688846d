// SPDX-License-Identifier: GPL-2.0
/* The serializer that is too large to be inline. */
#include "record.h"

/* The sizes are those of ltt_size_argv() and the fields those of ltt_describe_argv(). */
u8 *ltt_put_argv(struct ltt_stream *stream, u8 *pos, const struct ltt_argv *args, u32 step)
{
	const u32 last_form = ltt_field_forms(LTT_FIELD_STRINGS) - 1;
	u32 size = min(args->size, stream->argv_max), count = 0, form = 0;
	char *strings = (char *)pos + sizeof(u8) + sizeof(u32), *string;

	if (size) {
		memcpy(strings, args->strings, size);
		strings[size - 1] = '\0';
	}
	for (string = strings; string < strings + size; string += strlen(string) + 1) {
		count++;
		if (!*string && !form)
			form = min(count, last_form);
	}
	ltt_shift_form(stream, form * step);

	ltt_put(pos, u8, !args->whole || size < args->size);
	ltt_put(pos, u32, count);
	return pos + size;
}
