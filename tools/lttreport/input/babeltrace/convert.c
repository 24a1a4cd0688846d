// SPDX-License-Identifier: GPL-2.0
/* Every number becomes 8 bytes in our own order, and an array follows its length. */
#include "convert.h"
#include "lttng.h"

#define NUMBER_SIZE	sizeof(u64)

static enum member_kind kind_of(const bt_field_class *class)
{
	bt_field_class_type type = bt_field_class_get_type(class);

	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return MEMBER_SIGNED;
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return MEMBER_UNSIGNED;
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY))
		return MEMBER_ARRAY;
	return type == BT_FIELD_CLASS_TYPE_STRING ? MEMBER_STRING : MEMBER_OPAQUE;
}

static u64 count_members(const bt_field_class *structure)
{
	return structure ? bt_field_class_structure_get_member_count(structure) : 0;
}

static const bt_field_class *member_class(const bt_field_class *structure, u64 index,
					  const char **name)
{
	const bt_field_class_structure_member *member =
		bt_field_class_structure_borrow_member_by_index_const(structure, index);

	*name = g_intern_string(bt_field_class_structure_member_get_name(member));
	return bt_field_class_structure_member_borrow_field_class_const(member);
}

/* LTTng has no arrays of strings, so the bridge wraps each in a structure. */
static bool is_wrapper(const bt_field_class *class)
{
	return bt_field_class_get_type(class) == BT_FIELD_CLASS_TYPE_STRUCTURE &&
	       count_members(class) == 1;
}

static void add_unsigned_labels(GArray *labels, const bt_field_class *class, u64 index)
{
	const bt_field_class_enumeration_unsigned_mapping *mapping =
		bt_field_class_enumeration_unsigned_borrow_mapping_by_index_const(class, index);
	const bt_integer_range_set_unsigned *ranges =
		bt_field_class_enumeration_unsigned_mapping_borrow_ranges_const(mapping);
	const char *name = g_intern_string(bt_field_class_enumeration_mapping_get_label(
		bt_field_class_enumeration_unsigned_mapping_as_mapping_const(mapping)));
	u64 count = bt_integer_range_set_get_range_count(
		bt_integer_range_set_unsigned_as_range_set_const(ranges));

	for (u64 i = 0; i < count; i++) {
		const bt_integer_range_unsigned *range =
			bt_integer_range_set_unsigned_borrow_range_by_index_const(ranges, i);
		const struct label label = {
			(s64)bt_integer_range_unsigned_get_lower(range),
			(s64)bt_integer_range_unsigned_get_upper(range), name
		};

		g_array_append_val(labels, label);
	}
}

static void add_signed_labels(GArray *labels, const bt_field_class *class, u64 index)
{
	const bt_field_class_enumeration_signed_mapping *mapping =
		bt_field_class_enumeration_signed_borrow_mapping_by_index_const(class, index);
	const bt_integer_range_set_signed *ranges =
		bt_field_class_enumeration_signed_mapping_borrow_ranges_const(mapping);
	const char *name = g_intern_string(bt_field_class_enumeration_mapping_get_label(
		bt_field_class_enumeration_signed_mapping_as_mapping_const(mapping)));
	u64 count = bt_integer_range_set_get_range_count(
		bt_integer_range_set_signed_as_range_set_const(ranges));

	for (u64 i = 0; i < count; i++) {
		const bt_integer_range_signed *range =
			bt_integer_range_set_signed_borrow_range_by_index_const(ranges, i);
		const struct label label = {
			bt_integer_range_signed_get_lower(range),
			bt_integer_range_signed_get_upper(range), name
		};

		g_array_append_val(labels, label);
	}
}

static GArray *labels_of(const bt_field_class *class, const char *name)
{
	GArray *labels;

	if (!bt_field_class_type_is(bt_field_class_get_type(class),
				    BT_FIELD_CLASS_TYPE_ENUMERATION))
		return lttng_labels(name);
	labels = g_array_new(false, false, sizeof(struct label));
	for (u64 i = 0; i < bt_field_class_enumeration_get_mapping_count(class); i++)
		(kind_of(class) == MEMBER_SIGNED ? add_signed_labels :
						   add_unsigned_labels)(labels, class, i);
	return labels;
}

static struct member describe(const bt_field_class *class, const char *name)
{
	struct member member = { .name = name, .kind = kind_of(class) };

	if (member.kind == MEMBER_SIGNED || member.kind == MEMBER_UNSIGNED) {
		member.size = NUMBER_SIZE;
		member.base = bt_field_class_integer_get_preferred_display_base(class);
	}
	return member;
}

static bool add_array(struct event_class *class, const bt_field_class *array, const char *name,
		      const char *field)
{
	const bt_field_class *element =
		bt_field_class_array_borrow_element_field_class_const(array);
	const struct member count = { .kind = MEMBER_UNSIGNED, .size = NUMBER_SIZE };
	struct member member;
	const char *unused;

	if (class->nr_segments == MAX_SEGMENTS || class->members->len >= G_MAXUINT8)
		return false;
	event_class_add(class, &count, NULL);
	member = describe(is_wrapper(element) ? member_class(element, 0, &unused) : element, name);
	member.element = member.kind == MEMBER_ARRAY ? MEMBER_OPAQUE : member.kind;
	member.kind = MEMBER_ARRAY;
	member.count = class_member(class, class->members->len - 1)->slot;
	return event_class_add(class, &member, field);
}

static bool add_field(struct event_class *class, const bt_field_class *fields, u64 index)
{
	const char *name;
	const bt_field_class *source = member_class(fields, index, &name);
	const char *field = lttng_field_name(class->type, name);
	struct member member = describe(source, name);
	bool added;

	if (member.kind == MEMBER_ARRAY)
		return add_array(class, source, name, field);
	member.labels = member.size ? labels_of(source, field) : NULL;
	added = event_class_add(class, &member, field);
	g_clear_pointer(&member.labels, g_array_unref);
	return added;
}

struct event_class *convert_class(const bt_event_class *source, const struct trace *trace)
{
	const bt_stream_class *stream = bt_event_class_borrow_stream_class_const(source);
	const bt_field_class *context =
		bt_stream_class_borrow_event_common_context_field_class_const(stream);
	const bt_field_class *fields = bt_event_class_borrow_payload_field_class_const(source);
	const char *name = bt_event_class_get_name(source) ?: "";
	struct event_class *class =
		event_class_new(name, lttng_event_type(name, trace->dialect == DIALECT_LTTNG),
				trace->abi, G_BYTE_ORDER == G_BIG_ENDIAN);
	bool compat = false;

	class->task_state = lttng_task_state;
	name = trace->dialect == DIALECT_LTTNG ? lttng_syscall_name(name, &compat) : NULL;
	class->abi = compat ? "compat" : class->abi;
	class->syscall = name ? syscall_intern(class->abi, name) : NULL;

	/* Of the context, only two numbers are of use. */
	for (u64 i = 0; i < count_members(context); i++) {
		const bt_field_class *field = member_class(context, i, &name);
		struct member member = describe(field, name);

		if (!member.size || (strcmp(name, "tid") && strcmp(name, "pid")))
			member = (struct member){ .kind = MEMBER_OPAQUE };
		event_class_add_context(class, &member);
	}
	for (u64 i = 0; class->type != EV_OTHER && i < count_members(fields); i++)
		if (!add_field(class, fields, i))
			break;
	return class;
}

static void put_number(GString *bytes, u64 value)
{
	g_string_append_len(bytes, (const char *)&value, sizeof(value));
}

static void put_scalar(GString *bytes, enum member_kind kind, const bt_field *field)
{
	if (kind == MEMBER_SIGNED) {
		put_number(bytes, bt_field_integer_signed_get_value(field));
	} else if (kind == MEMBER_UNSIGNED) {
		put_number(bytes, bt_field_integer_unsigned_get_value(field));
	} else if (kind == MEMBER_STRING) {
		/* libbabeltrace2 2.0 leaves a recycled field's old text behind an empty string. */
		if (bt_field_string_get_length(field))
			g_string_append(bytes, bt_field_string_get_value(field));
		g_string_append_c(bytes, '\0');
	}
}

static void put_array(GString *bytes, enum member_kind kind, const bt_field *array)
{
	put_number(bytes, bt_field_array_get_length(array));
	for (u64 i = 0; i < bt_field_array_get_length(array); i++) {
		const bt_field *element =
			bt_field_array_borrow_element_field_by_index_const(array, i);

		if (is_wrapper(bt_field_borrow_class_const(element)))
			element = bt_field_structure_borrow_member_field_by_index_const(element, 0);
		put_scalar(bytes, kind, element);
	}
}

void convert_event(struct event *event, const struct event_class *class, const bt_event *source,
		   GString *bytes)
{
	const bt_field *fields = bt_event_borrow_common_context_field_const(source);
	size_t starts[MAX_SEGMENTS] = { 0 };
	u64 index = 0;

	g_string_truncate(bytes, 0);
	for (unsigned int i = 0; i < class->members->len; i++) {
		const struct member *member = class_member(class, i);
		const bt_field *field;

		if (i == class->nr_context) {
			fields = bt_event_borrow_payload_field_const(source);
			index = 0;
		}
		/* The length of an array, which put_array() writes. */
		if (!member->name && member->size)
			continue;
		field = bt_field_structure_borrow_member_field_by_index_const(fields, index++);
		if (member->kind == MEMBER_ARRAY)
			put_array(bytes, member->element, field);
		else
			put_scalar(bytes, member->kind, field);
		if (member->kind == MEMBER_ARRAY || member->kind == MEMBER_STRING)
			starts[member->slot.segment + 1] = bytes->len;
	}
	for (unsigned int i = 0; i < class->nr_segments; i++)
		event->segments[i] = (const u8 *)bytes->str + starts[i];
	event_set_class(event, class);
}
