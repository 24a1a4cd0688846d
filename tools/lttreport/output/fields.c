// SPDX-License-Identifier: GPL-2.0
/* An event's fields as text. */
#include "fields.h"
#include "text.h"

static void format_number(GString *out, enum member_kind kind, unsigned int base, s64 value)
{
	if (kind == MEMBER_SIGNED)
		text_int(out, value);
	else if (base == 16)
		text_hex(out, value);
	else if (base == 8)
		text_octal(out, value);
	else
		text_fixed(out, value, 0);
}

static void format_array(GString *out, const struct event *event, const struct member *array)
{
	const u8 *at = event->segments[array->slot.segment] + array->slot.end;
	const u64 count = event_number(event, &array->count, 0);

	g_string_append_c(out, '[');
	for (u64 i = 0; i < count; i++) {
		g_string_append(out, i ? ", " : "");
		if (array->element == MEMBER_STRING) {
			text_quote(out, (const char *)at);
			at += strlen((const char *)at) + 1;
		} else if (array->element == MEMBER_OPAQUE) {
			g_string_append(out, "...");
		} else {
			at += array->size;
			format_number(out, array->element, array->base,
				      number_ending_at(at, 64 - 8 * array->size,
						       array->element == MEMBER_SIGNED,
						       event->class->big_endian));
		}
	}
	g_string_append_c(out, ']');
}

void event_format(GString *out, const struct event *event)
{
	const struct event_class *class = event->class;
	const char *separator = "";

	for (unsigned int i = class->nr_context; i < class->members->len; i++) {
		const struct member *member = class_member(class, i);

		if (!member->name)
			continue;
		text_escape(g_string_append(out, separator), member->name);
		g_string_append_c(out, '=');
		separator = ", ";
		if (slot_is_number(member->slot))
			format_number(out, member->kind, member->base,
				      event_number(event, &member->slot, 0));
		else if (member->kind == MEMBER_ARRAY)
			format_array(out, event, member);
		else if (member->kind == MEMBER_OPAQUE)
			g_string_append(out, "...");
		else
			text_quote(out, event_text(event, &member->slot));
	}
}
