// SPDX-License-Identifier: GPL-2.0
/* An event's fields as text, or as JSON. */
#include "fields.h"
#include "text.h"

struct notation {
	bool json;
	void (*name)(GString *out, const char *raw), (*string)(GString *out, const char *raw);
	const char *equals, *opaque;
};

static const struct notation for_people = { false, text_escape, text_quote, "=", "..." };
static const struct notation for_scripts = { true, text_json, text_json, ": ", "null" };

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

static void format_array(GString *out, const struct event *event, const struct member *array,
			 const struct notation *notation)
{
	const u8 *at = event->segments[array->slot.segment] + array->slot.end;
	const u64 count = event_number(event, &array->count, 0);

	g_string_append_c(out, '[');
	for (u64 i = 0; i < count; i++) {
		g_string_append(out, i ? ", " : "");
		if (array->element == MEMBER_STRING) {
			notation->string(out, (const char *)at);
			at += strlen((const char *)at) + 1;
		} else if (array->element == MEMBER_OPAQUE) {
			g_string_append(out, notation->opaque);
		} else {
			at += array->size;
			format_number(out, array->element, notation->json ? 10 : array->base,
				      number_ending_at(at, 64 - 8 * array->size,
						       array->element == MEMBER_SIGNED,
						       event->class->big_endian));
		}
	}
	g_string_append_c(out, ']');
}

static void format_fields(GString *out, const struct event *event, const struct notation *notation)
{
	const struct event_class *class = event->class;
	const char *separator = "";

	for (unsigned int i = class->nr_context; i < class->members->len; i++) {
		const struct member *member = class_member(class, i);

		if (!member->name)
			continue;
		notation->name(g_string_append(out, separator), member->name);
		g_string_append(out, notation->equals);
		separator = ", ";
		if (slot_is_number(member->slot))
			format_number(out, member->kind, notation->json ? 10 : member->base,
				      event_number(event, &member->slot, 0));
		else if (member->kind == MEMBER_ARRAY)
			format_array(out, event, member, notation);
		else if (member->kind == MEMBER_OPAQUE)
			g_string_append(out, notation->opaque);
		else
			notation->string(out, event_text(event, &member->slot));
	}
}

void event_format(GString *out, const struct event *event)
{
	format_fields(out, event, &for_people);
}

void event_format_json(GString *out, const struct event *event)
{
	format_fields(g_string_append_c(out, '{'), event, &for_scripts);
	g_string_append_c(out, '}');
}
