// SPDX-License-Identifier: GPL-2.0
/* The serializer that is too large to be inline. */
#include "record.h"

/* A packet's size is a multiple of 4096, so argv_max is a whole number of steps. */
static_assert(IS_ALIGNED(LTT_ONE_PATH_ROOM, LTT_ARGV_STEP));

/* The sizes are those of ltt_size_argv() and the fields those of ltt_describe_argv(). */
u8 *ltt_put_argv(struct ltt_stream *stream, u8 *pos, const struct ltt_argv *args, u32 step)
{
	const u32 last_form = ltt_field_forms(LTT_FIELD_STRINGS) - 1;
	u32 size = min(args->size, stream->argv_max), empty = args->first_empty;
	u32 count = size < args->size ? args->begun[size / LTT_ARGV_STEP] : args->count;
	char *strings = (char *)pos + sizeof(u8) + sizeof(u32);

	if (size) {
		memcpy(strings, args->strings, size);
		strings[size - 1] = '\0';
	}
	/* The cut may leave nothing of the last string. */
	if (!empty || empty > count)
		empty = size > 1 && !strings[size - 2] ? count : 0;
	ltt_shift_form(stream, min(empty, last_form) * step);

	ltt_put(pos, u8, !args->whole || size < args->size);
	ltt_put(pos, u32, count);
	return pos + size;
}
