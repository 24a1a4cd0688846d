// SPDX-License-Identifier: GPL-2.0
/* The classes of events, and the fields that take more than a load to read. */
#include "event.h"

#define QUOTED(name)	#name,

static const char *const type_names[] = { [EV_GAP_END] = NULL, EVENT_TYPES(QUOTED) };
static const char *const field_names[] = { EVENT_FIELDS(QUOTED) };

/* The index of @name in @names, or -1. *@index is made at the first call. */
static int find_name(GHashTable **index, const char *const *names, int count, const char *name)
{
	if (!*index) {
		*index = g_hash_table_new(g_str_hash, g_str_equal);
		for (int i = 0; i < count; i++)
			if (names[i])
				g_hash_table_insert(*index, (void *)names[i],
						    GINT_TO_POINTER(i + 1));
	}
	return GPOINTER_TO_INT(g_hash_table_lookup(*index, name)) - 1;
}

const char *event_type_name(enum event_type type)
{
	return type_names[type];
}

enum event_type event_type_find(const char *name)
{
	static GHashTable *index;
	int type = find_name(&index, type_names, NR_EVENT_TYPES, name);

	return type < 0 ? EV_OTHER : type;
}

static enum task_state task_state(enum field field, s64 state)
{
	enum { RUNNING, SLEEPING, UNINTERRUPTIBLE, STOPPED, TRACED, DEAD, ZOMBIE };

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

struct event_class *event_class_new(const char *name, enum event_type type, const char *abi,
				    bool big_endian)
{
	struct event_class *class = g_new0(struct event_class, 1);

	class->name = g_intern_string(name);
	class->type = type;
	class->abi = abi;
	class->big_endian = big_endian;
	class->nr_segments = 1;
	class->members = g_array_new(false, false, sizeof(struct member));
	class->task_state = task_state;
	return class;
}

static const struct slot *add_member(struct event_class *class, struct member member)
{
	const bool varies = member.kind == MEMBER_STRING || member.kind == MEMBER_ARRAY;
	const unsigned int segment = class->nr_segments - 1, index = class->members->len;

	if (index > G_MAXUINT8 || (varies && class->nr_segments == MAX_SEGMENTS))
		return NULL;
	if (varies) {
		class->ends[segment] = index;
		class->nr_segments++;
	} else {
		class->sizes[segment] += member.size;
	}
	member.slot = (struct slot){ member.kind, segment, 0, index, class->sizes[segment] };
	if (slot_is_number(member.slot))
		member.slot.spare = 64 - 8 * member.size;
	if (member.labels)
		g_array_ref(member.labels);
	g_array_append_val(class->members, member);
	return &class_member(class, index)->slot;
}

bool event_class_add_context(struct event_class *class, const struct member *member)
{
	const struct slot *slot = add_member(class, *member);

	if (!slot)
		return false;
	class->nr_context++;
	if (!g_strcmp0(member->name, "tid"))
		class->tid = *slot;
	else if (!g_strcmp0(member->name, "pid"))
		class->pid = *slot;
	return true;
}

bool event_class_add(struct event_class *class, const struct member *member, const char *field)
{
	const struct slot *slot = add_member(class, *member);
	static GHashTable *index;
	int known = field ? find_name(&index, field_names, NR_FIELDS, field) : -1;

	if (!slot || known < 0 || member->kind == MEMBER_OPAQUE)
		return slot;
	class->slots[known] = *slot;
	if (known == F_syscall_id && !class->syscall && !class->syscalls)
		class->syscalls = g_new0(struct syscall_cache, SYSCALL_CACHE_SIZE);
	return true;
}

void event_class_free(void *data)
{
	struct event_class *class = data;

	if (!class)
		return;
	for (unsigned int i = 0; i < class->members->len; i++)
		if (class_member(class, i)->labels)
			g_array_unref(class_member(class, i)->labels);
	g_array_unref(class->members);
	g_free(class->syscalls);
	g_free(class);
}

const char *event_text(const struct event *event, const struct slot *slot)
{
	const char *text = (const char *)event->segments[slot->segment] + slot->end;
	g_autofree char *copy = NULL;
	unsigned int size;

	if (slot->kind != MEMBER_CHARS)
		return slot->kind == MEMBER_STRING ? text : "";
	size = class_member(event->class, slot->index)->size;
	if (!text[-1] || memchr(text - size, 0, size))
		return text - size;
	copy = g_strndup(text - size, size);
	return g_intern_string(copy);
}

const char *event_label(const struct event *event, enum field field)
{
	const struct slot *slot = &event->class->slots[field];
	const s64 value = event_int(event, field);
	const GArray *labels;

	labels = slot_is_number(*slot) ? class_member(event->class, slot->index)->labels : NULL;
	for (unsigned int i = 0; labels && i < labels->len; i++) {
		const struct label *label = &g_array_index(labels, struct label, i);

		if (label->first <= value && value <= label->last)
			return label->name;
	}
	return NULL;
}

char **event_strings(const struct event *event, enum field field)
{
	const struct slot *slot = &event->class->slots[field];
	const char *text = (const char *)event->segments[slot->segment] + slot->end;
	const struct member *array;
	char **strings;
	u64 count;

	if (slot->kind != MEMBER_ARRAY)
		return g_new0(char *, 1);
	array = class_member(event->class, slot->index);
	count = array->element == MEMBER_STRING ? event_number(event, &array->count, 0) : 0;
	strings = g_new0(char *, count + 1);
	for (u64 i = 0; i < count; i++, text += strlen(text) + 1)
		strings[i] = g_strdup(text);
	return strings;
}

unsigned int event_numbers(const struct event *event, enum field field, u64 *numbers,
			   unsigned int room)
{
	const struct slot *slot = &event->class->slots[field];
	const u8 *at = event->segments[slot->segment] + slot->end;
	const struct member *array;
	unsigned int count;

	if (slot->kind != MEMBER_ARRAY)
		return 0;
	array = class_member(event->class, slot->index);
	if (array->element != MEMBER_UNSIGNED)
		return 0;
	count = MIN((u64)event_number(event, &array->count, 0), room);
	for (unsigned int i = 0; i < count; i++)
		numbers[i] = number_ending_at(at += array->size, 64 - 8 * array->size, false,
					      event->class->big_endian);
	return count;
}

const struct syscall *event_syscall_slow(const struct event *event, u64 key)
{
	struct syscall_cache *known = &event->class->syscalls[key % SYSCALL_CACHE_SIZE];
	const int id = event_int(event, F_syscall_id);
	const char *name;
	char number[32];

	if (id < 0 && event->type == EV_statedump_thread)
		return NULL;
	snprintf(number, sizeof(number), "syscall_%d", id);
	name = event_label(event, F_syscall_id) ?: event_string(event, F_syscall);
	known->key = key;
	known->syscall = syscall_intern(event_label(event, F_abi) ?: event->class->abi,
					*name ? name : number);
	return known->syscall;
}
