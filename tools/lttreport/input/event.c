// SPDX-License-Identifier: GPL-2.0
/* The fields of libbabeltrace2's events. */
#include <babeltrace2/babeltrace.h>

#include "event.h"
#include "lttng.h"
#include "output/text.h"

enum kind { KIND_ABSENT, KIND_SIGNED, KIND_UNSIGNED, KIND_STRING, KIND_ARRAY };

struct member {
	u8 kind;
	u8 index;
};

struct event_class {
	const char *name;
	enum event_type type;
	enum dialect dialect;
	const char *abi;
	struct member members[NR_FIELDS];
	struct member context_tid, context_pid;
	const struct syscall *syscall;	/* if the class stands for just one */
	GHashTable *syscalls;		/* else by number and ABI */
};

#define QUOTED(name)	#name,

static const char *const type_names[] = { [EV_GAP_END] = NULL, EVENT_TYPES(QUOTED) };
static const char *const field_names[] = { EVENT_FIELDS(QUOTED) };

const char *event_type_name(enum event_type type)
{
	return type_names[type];
}

enum event_type event_type_find(const char *name, enum dialect dialect)
{
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		if (type_names[type] && !strcmp(type_names[type], name))
			return type;
	return dialect == DIALECT_LTT ? EV_OTHER : lttng_event_type(name, dialect == DIALECT_LTTNG);
}

static const struct syscall *syscall_intern(const char *abi, const char *name)
{
	static const char *const mappers[] = { "mmap", "mmap2", "mremap", "brk", "shmat", NULL };
	char *key = g_strconcat(abi, " ", name, NULL);
	static GHashTable *all;
	struct syscall *syscall;

	if (!all)
		all = g_hash_table_new(g_str_hash, g_str_equal);
	syscall = g_hash_table_lookup(all, key);
	if (syscall) {
		g_free(key);
		return syscall;
	}
	syscall = g_new(struct syscall, 1);
	syscall->name = g_intern_string(name);
	syscall->abi = g_intern_string(abi);
	syscall->index = g_hash_table_size(all);
	syscall->has_result = !g_str_has_suffix(name, "sigreturn");
	syscall->gives_address = g_strv_contains(mappers, name);
	syscall->multiplexes = !strcmp(name, "socketcall") || !strcmp(name, "ipc");
	g_hash_table_insert(all, key, syscall);
	return syscall;
}

static enum kind kind_of(const bt_field_class *class)
{
	bt_field_class_type type = bt_field_class_get_type(class);

	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return KIND_SIGNED;
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return KIND_UNSIGNED;
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY))
		return KIND_ARRAY;
	return type == BT_FIELD_CLASS_TYPE_STRING ? KIND_STRING : KIND_ABSENT;
}

static unsigned int count_members(const bt_field_class *structure)
{
	if (!structure)
		return 0;
	return MIN(bt_field_class_structure_get_member_count(structure), G_MAXUINT8);
}

static const char *describe_member(const bt_field_class *structure,
				   unsigned int index, struct member *member)
{
	const bt_field_class_structure_member *source =
		bt_field_class_structure_borrow_member_by_index_const(structure, index);

	member->index = index;
	member->kind = kind_of(bt_field_class_structure_member_borrow_field_class_const(source));
	return bt_field_class_structure_member_get_name(source);
}

struct event_class *event_class_new(const bt_event_class *source, enum dialect dialect,
				    const char *abi)
{
	const bt_stream_class *stream = bt_event_class_borrow_stream_class_const(source);
	struct event_class *class = g_new0(struct event_class, 1);
	const bt_field_class *fields;
	struct member member;
	const char *name;
	bool compat;

	class->name = g_intern_string(bt_event_class_get_name(source) ?: "");
	class->type = event_type_find(class->name, dialect);
	class->dialect = dialect;
	class->abi = abi;
	class->syscalls = g_hash_table_new(NULL, NULL);

	fields = bt_event_class_borrow_payload_field_class_const(source);
	for (unsigned int i = 0; i < count_members(fields); i++) {
		name = describe_member(fields, i, &member);
		if (dialect != DIALECT_LTT)
			name = lttng_field_name(class->type, name);
		for (int field = 0; field < NR_FIELDS; field++)
			if (!strcmp(field_names[field], name))
				class->members[field] = member;
	}

	fields = bt_stream_class_borrow_event_common_context_field_class_const(stream);
	for (unsigned int i = 0; i < count_members(fields); i++) {
		name = describe_member(fields, i, &member);
		if (!strcmp(name, "tid"))
			class->context_tid = member;
		else if (!strcmp(name, "pid"))
			class->context_pid = member;
	}

	if (dialect == DIALECT_LTTNG) {
		name = lttng_syscall_name(class->name, &compat);
		if (compat)
			class->abi = "compat";
		if (name)
			class->syscall = syscall_intern(class->abi, name);
	}
	return class;
}

void event_class_free(void *class)
{
	g_hash_table_unref(((struct event_class *)class)->syscalls);
	g_free(class);
}

static const bt_field *member_of(const bt_field *structure, struct member member)
{
	return bt_field_structure_borrow_member_field_by_index_const(structure, member.index);
}

static s64 int_of(const bt_field *structure, struct member member, s64 otherwise)
{
	if (member.kind == KIND_SIGNED)
		return bt_field_integer_signed_get_value(member_of(structure, member));
	if (member.kind == KIND_UNSIGNED)
		return bt_field_integer_unsigned_get_value(member_of(structure, member));
	return otherwise;
}

void event_load(struct event *event, struct event_class *class, const bt_event *source)
{
	const bt_field *context = bt_event_borrow_common_context_field_const(source);

	event->type = class->type;
	event->name = class->name;
	event->class = class;
	event->payload = bt_event_borrow_payload_field_const(source);
	event->tid = int_of(context, class->context_tid, TID_UNKNOWN);
	event->pid = int_of(context, class->context_pid, TID_UNKNOWN);
}

bool event_has(const struct event *event, enum field field)
{
	return event->class->members[field].kind != KIND_ABSENT;
}

s64 event_int_or(const struct event *event, enum field field, s64 otherwise)
{
	return int_of(event->payload, event->class->members[field], otherwise);
}

s64 event_int(const struct event *event, enum field field)
{
	return event_int_or(event, field, 0);
}

/* libbabeltrace2 2.0 leaves a recycled field's old text behind an empty string. */
static const char *string_of(const bt_field *field)
{
	return bt_field_string_get_length(field) ? bt_field_string_get_value(field) : "";
}

const char *event_string(const struct event *event, enum field field)
{
	struct member member = event->class->members[field];

	return member.kind == KIND_STRING ? string_of(member_of(event->payload, member)) : "";
}

const char *event_label(const struct event *event, enum field field)
{
	bt_field_class_enumeration_mapping_label_array labels;
	const bt_field *value;
	uint64_t count = 0;

	if (!event_has(event, field))
		return NULL;
	value = member_of(event->payload, event->class->members[field]);
	if (bt_field_get_class_type(value) == BT_FIELD_CLASS_TYPE_SIGNED_ENUMERATION)
		bt_field_enumeration_signed_get_mapping_labels(value, &labels, &count);
	else if (bt_field_get_class_type(value) == BT_FIELD_CLASS_TYPE_UNSIGNED_ENUMERATION)
		bt_field_enumeration_unsigned_get_mapping_labels(value, &labels, &count);
	else if (event->class->dialect != DIALECT_LTT)
		return lttng_label(field, event_int(event, field));
	return count ? labels[0] : NULL;
}

/* LTTng has no arrays of strings, so the bridge wraps each in a structure. */
static const bt_field *element_of(const bt_field *array, u64 index)
{
	const bt_field *element = bt_field_array_borrow_element_field_by_index_const(array, index);

	if (bt_field_get_class_type(element) == BT_FIELD_CLASS_TYPE_STRUCTURE &&
	    count_members(bt_field_borrow_class_const(element)) == 1)
		return bt_field_structure_borrow_member_field_by_index_const(element, 0);
	return element;
}

/* A copy, for g_strfreev(). */
char **event_strings(const struct event *event, enum field field)
{
	struct member member = event->class->members[field];
	const bt_field *array, *element;
	char **strings;
	u64 length;

	if (member.kind != KIND_ARRAY)
		return g_new0(char *, 1);
	array = member_of(event->payload, member);
	length = bt_field_array_get_length(array);
	strings = g_new0(char *, length + 1);
	for (u64 i = 0; i < length; i++) {
		element = element_of(array, i);
		if (bt_field_get_class_type(element) != BT_FIELD_CLASS_TYPE_STRING)
			break;
		strings[i] = g_strdup(string_of(element));
	}
	return strings;
}

enum task_state event_task_state(const struct event *event, enum field field)
{
	enum { RUNNING, SLEEPING, UNINTERRUPTIBLE, STOPPED, TRACED, DEAD, ZOMBIE };
	s64 state = event_int(event, field);

	if (event->class->dialect != DIALECT_LTT)
		return field == F_state ? lttng_dump_state(state) : lttng_switch_state(state);
	switch (state) {
	case RUNNING:
		return TASK_RUNNABLE;
	case STOPPED:
	case TRACED:
		return TASK_STOPPED;
	case DEAD:
		return TASK_DEAD;
	case ZOMBIE:
		/* In a switch, only "dead" is the last one. */
		return field == F_state ? TASK_DEAD : TASK_ASLEEP;
	default:
		return TASK_ASLEEP;
	}
}

const struct syscall *event_syscall(const struct event *event)
{
	struct event_class *class = event->class;
	const struct syscall *syscall;
	const char *name;
	char number[32];
	void *key;
	int id;

	if (class->syscall || !event_has(event, F_syscall_id))
		return class->syscall;
	id = event_int(event, F_syscall_id);
	if (id < 0 && event->type == EV_statedump_thread)
		return NULL;

	key = GSIZE_TO_POINTER((size_t)id * 8 + event_int(event, F_abi));
	syscall = g_hash_table_lookup(class->syscalls, key);
	if (syscall)
		return syscall;

	snprintf(number, sizeof(number), "syscall_%d", id);
	name = event_label(event, F_syscall_id) ?: event_string(event, F_syscall);
	syscall = syscall_intern(event_label(event, F_abi) ?: class->abi,
				 *name ? name : number);
	g_hash_table_insert(class->syscalls, key, (void *)syscall);
	return syscall;
}

static void format_scalar(GString *out, const bt_field *field)
{
	const bt_field_class *class = bt_field_borrow_class_const(field);
	u64 value;

	switch (kind_of(class)) {
	case KIND_STRING:
		text_quote(out, string_of(field));
		break;
	case KIND_SIGNED:
		text_int(out, bt_field_integer_signed_get_value(field));
		break;
	case KIND_UNSIGNED:
		value = bt_field_integer_unsigned_get_value(field);
		switch (bt_field_class_integer_get_preferred_display_base(class)) {
		case BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL:
			g_string_append_printf(out, "%#llx", value);
			break;
		case BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_OCTAL:
			g_string_append_printf(out, "%#llo", value);
			break;
		default:
			text_fixed(out, value, 0);
		}
		break;
	default:
		g_string_append(out, "...");
	}
}

static void format_array(GString *out, const bt_field *array)
{
	g_string_append_c(out, '[');
	for (u64 i = 0; i < bt_field_array_get_length(array); i++) {
		g_string_append(out, i ? ", " : "");
		format_scalar(out, element_of(array, i));
	}
	g_string_append_c(out, ']');
}

void event_format(GString *out, const struct event *event)
{
	const bt_field_class *fields;
	struct member member;

	if (!event->payload)
		return;
	fields = bt_field_borrow_class_const(event->payload);
	for (unsigned int i = 0; i < count_members(fields); i++) {
		g_string_append(out, i ? ", " : "");
		text_escape(out, describe_member(fields, i, &member));
		g_string_append_c(out, '=');
		if (member.kind == KIND_ARRAY)
			format_array(out, member_of(event->payload, member));
		else
			format_scalar(out, member_of(event->payload, member));
	}
}
