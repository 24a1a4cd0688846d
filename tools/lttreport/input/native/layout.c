// SPDX-License-Identifier: GPL-2.0
/* A parser for the part of TSDL that ltt writes. Anything else is refused. */
#include "input/tsdl.h"
#include "layout.h"

#define MAX_NESTING	4
#define MAX_CHARS	4096
#define MAX_ID		G_MAXUINT16

/* The headers that the reader knows, as describe() gives them. */
#define PACKET_HEADER	"magic:4 stream_id:4 stream_instance_id:4 "
#define PACKET_CONTEXT	"timestamp_begin:8 timestamp_end:8 events_discarded:8 packet_seq_num:8 " \
			"content_size:4 packet_size:4 cpu_id:4 start_tid:4 "
#define EVENT_HEADER(id_size)	"id:1 timestamp:3 id:" #id_size " timestamp:8 "

/* A member as it is declared. */
struct declared {
	struct member member;
	bool is_character;
	const char *count;	/* the name of an array's length */
};

struct parser {
	struct tsdl tsdl;
	const char *text, *abi;
	const char *problem;
	GHashTable *aliases;	/* of struct declared, by interned name */
	GPtrArray *labels;	/* every enumeration's */
	GArray *context;
	bool has_order, has_packet_header, has_packet_context;
	struct layout *layout;
};

/* Every loop ends at TOKEN_END, so this makes the parser unwind. */
static void refuse(struct parser *parser, const char *what)
{
	g_autofree char *problem = NULL;
	unsigned int line = 1;

	if (parser->problem)
		return;
	for (const char *at = parser->text; at < parser->tsdl.text; at++)
		line += *at == '\n';
	problem = g_strdup_printf("line %u: %s", line, what);
	parser->problem = g_intern_string(problem);
	tsdl_begin(&parser->tsdl, "");
}

static bool take(struct parser *parser, const char *text)
{
	if (!tsdl_is(&parser->tsdl, text))
		return false;
	tsdl_next(&parser->tsdl);
	return true;
}

static void expect(struct parser *parser, const char *text)
{
	char what[32];

	if (take(parser, text))
		return;
	snprintf(what, sizeof(what), "'%s' is missing", text);
	refuse(parser, what);
}

/* For a loop over what is between braces. It takes the closing one. */
static bool goes_on(struct parser *parser)
{
	if (parser->tsdl.token == TOKEN_END)
		expect(parser, "}");
	return !parser->problem && !take(parser, "}");
}

/* A word or a string, interned. */
static const char *parse_name(struct parser *parser)
{
	g_autofree char *name = tsdl_copy(&parser->tsdl);

	if (parser->tsdl.token != TOKEN_WORD && parser->tsdl.token != TOKEN_STRING)
		refuse(parser, "a name is missing");
	tsdl_next(&parser->tsdl);
	return g_intern_string(name);
}

/* The underscore only keeps a name apart from the keywords. */
static const char *parse_member_name(struct parser *parser)
{
	const char *name = parse_name(parser);

	return *name == '_' ? g_intern_string(name + 1) : name;
}

static u64 parse_number(struct parser *parser)
{
	u64 number = parser->tsdl.number;

	if (parser->tsdl.token != TOKEN_NUMBER)
		refuse(parser, "a number is missing");
	tsdl_next(&parser->tsdl);
	return number;
}

/* Moves past "KEY =". */
static bool take_key(struct parser *parser, const char *key)
{
	if (!take(parser, key))
		return false;
	expect(parser, "=");
	return true;
}

static void skip_assignment(struct parser *parser)
{
	parse_name(parser);
	expect(parser, "=");
	tsdl_next(&parser->tsdl);
}

static struct declared parse_integer(struct parser *parser)
{
	struct declared type = { .member = { .kind = MEMBER_UNSIGNED, .base = 10 } };
	u64 bits = 0, align = 8;

	for (expect(parser, "{"); goes_on(parser); expect(parser, ";")) {
		if (take_key(parser, "size")) {
			bits = parse_number(parser);
		} else if (take_key(parser, "align")) {
			align = parse_number(parser);
		} else if (take_key(parser, "base")) {
			type.member.base = parse_number(parser);
		} else if (take_key(parser, "signed")) {
			if (take(parser, "true"))
				type.member.kind = MEMBER_SIGNED;
			else
				expect(parser, "false");
		} else if (take_key(parser, "encoding")) {
			type.is_character = strcmp(parse_name(parser), "none");
		} else {
			expect(parser, "map");
			expect(parser, "=");
			parse_name(parser);
		}
	}
	if (!bits || bits > 64 || bits % 8 || align != 8)
		refuse(parser, "an integer is not of whole bytes");
	type.member.size = bits / 8;
	return type;
}

static GArray *parse_labels(struct parser *parser)
{
	GArray *labels = g_array_new(false, false, sizeof(struct label));
	u64 next = 0;

	g_ptr_array_add(parser->labels, labels);
	for (expect(parser, "{"); goes_on(parser); take(parser, ",")) {
		struct label label = { .name = parse_name(parser) };

		label.first = take(parser, "=") ? parse_number(parser) : next;
		label.last = take(parser, "...") ? (s64)parse_number(parser) : label.first;
		next = (u64)label.last + 1;
		g_array_append_val(labels, label);
	}
	return labels;
}

static struct declared parse_type(struct parser *parser)
{
	const bool is_enum = take(parser, "enum");
	struct declared type = { .member.kind = MEMBER_STRING };
	const struct declared *alias;

	if (is_enum)
		expect(parser, ":");
	if (take(parser, "integer")) {
		type = parse_integer(parser);
	} else if (!take(parser, "string")) {
		alias = g_hash_table_lookup(parser->aliases, parse_name(parser));
		if (alias)
			type = *alias;
		else
			refuse(parser, "a type is unknown");
	}
	if (is_enum)
		type.member.labels = parse_labels(parser);
	return type;
}

static void parse_length(struct parser *parser, struct declared *type)
{
	struct member *member = &type->member;
	u64 size;

	if (parser->tsdl.token == TOKEN_WORD) {
		type->count = parse_member_name(parser);
		member->element = member->kind;
		member->kind = MEMBER_ARRAY;
	} else {
		size = parse_number(parser);
		if (!type->is_character || member->size != 1 || !size || size > MAX_CHARS)
			refuse(parser, "an array of a fixed length is not of characters");
		member->kind = MEMBER_CHARS;
		member->size = size;
	}
	expect(parser, "]");
}

/* Appends the members of a structure. Only a header has others within it, which are flattened. */
static void parse_struct(struct parser *parser, GArray *members, unsigned int nesting)
{
	unsigned int depth = 1;

	expect(parser, "struct");
	expect(parser, "{");
	while (depth && !parser->problem) {
		struct declared type;

		if (!goes_on(parser)) {
			if (--depth) {
				parse_name(parser);
				expect(parser, ";");
			}
		} else if (tsdl_is(&parser->tsdl, "struct") || tsdl_is(&parser->tsdl, "variant")) {
			if (++depth > nesting)
				refuse(parser, "a structure is nested");
			while (parser->tsdl.token != TOKEN_END && !take(parser, "{"))
				tsdl_next(&parser->tsdl);
		} else {
			type = parse_type(parser);
			type.member.name = parse_member_name(parser);
			if (take(parser, "["))
				parse_length(parser, &type);
			expect(parser, ";");
			g_array_append_val(members, type);
		}
	}
}

/* Parses ":= struct { ... }". Returns its members' names and sizes, for g_free(). */
static char *describe(struct parser *parser)
{
	g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct declared));
	GString *text = g_string_new(NULL);

	expect(parser, ":=");
	parse_struct(parser, members, MAX_NESTING);
	for (unsigned int i = 0; i < members->len; i++) {
		const struct member *member = &g_array_index(members, struct declared, i).member;

		g_string_append_printf(text, "%s:%u ", member->name, member->size);
	}
	return g_string_free(text, false);
}

static bool parse_header(struct parser *parser, const char *known)
{
	g_autofree char *found = describe(parser);

	return !strcmp(found, known);
}

static void parse_trace(struct parser *parser)
{
	for (expect(parser, "{"); goes_on(parser); expect(parser, ";")) {
		if (take(parser, "packet.header")) {
			parser->has_packet_header = parse_header(parser, PACKET_HEADER);
		} else if (take_key(parser, "byte_order")) {
			parser->layout->big_endian = take(parser, "be");
			parser->has_order = parser->layout->big_endian || take(parser, "le");
		} else {
			skip_assignment(parser);
		}
	}
}

static void parse_stream(struct parser *parser)
{
	for (expect(parser, "{"); goes_on(parser); expect(parser, ";")) {
		if (take(parser, "packet.context")) {
			parser->has_packet_context = parse_header(parser, PACKET_CONTEXT);
			expect(parser, "align");
			expect(parser, "(");
			parser->has_packet_context &= parse_number(parser) == 64;
			expect(parser, ")");
		} else if (take(parser, "event.header")) {
			g_autofree char *found = describe(parser);

			parser->layout->id_size = !strcmp(found, EVENT_HEADER(1)) ? 1 :
						  !strcmp(found, EVENT_HEADER(2)) ? 2 : 0;
		} else if (take(parser, "event.context")) {
			expect(parser, ":=");
			parse_struct(parser, parser->context, 1);
		} else {
			skip_assignment(parser);
		}
	}
}

static void add_members(struct parser *parser, struct event_class *class, GArray *members)
{
	for (unsigned int i = 0; i < members->len && !parser->problem; i++) {
		const struct declared *type = &g_array_index(members, struct declared, i);
		struct member member = type->member;

		for (unsigned int j = 0; type->count && j < class->members->len; j++)
			if (class_member(class, j)->name == type->count)
				member.count = class_member(class, j)->slot;
		if (type->count && !slot_is_number(member.count))
			refuse(parser, "an array has no length");
		else if (members == parser->context ? !event_class_add_context(class, &member) :
						      !event_class_add(class, &member, member.name))
			refuse(parser, "an event has too many fields");
	}
}

static void parse_event(struct parser *parser)
{
	g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct declared));
	struct layout *layout = parser->layout;
	struct event_class *class;
	const char *name = "";
	u64 id = G_MAXUINT64;

	for (expect(parser, "{"); goes_on(parser); expect(parser, ";")) {
		if (take_key(parser, "name")) {
			name = parse_name(parser);
		} else if (take_key(parser, "id")) {
			id = parse_number(parser);
		} else if (take(parser, "fields")) {
			expect(parser, ":=");
			parse_struct(parser, members, 1);
		} else {
			skip_assignment(parser);
		}
	}
	if (id > MAX_ID || *array_slot(layout->classes, id))
		refuse(parser, "an event has no id of its own");
	if (parser->problem)
		return;
	class = event_class_new(name, event_type_find(name), parser->abi, layout->big_endian);
	class->id = id;
	layout->classes->pdata[id] = class;
	add_members(parser, class, parser->context);
	add_members(parser, class, members);
}

static void parse_alias(struct parser *parser)
{
	struct declared type = parse_type(parser);

	expect(parser, ":=");
	g_hash_table_insert(parser->aliases, (void *)parse_name(parser),
			    g_memdup2(&type, sizeof(type)));
}

static bool knows_headers(const struct parser *parser)
{
	return parser->has_order && parser->has_packet_header && parser->has_packet_context &&
	       parser->layout->id_size;
}

static void parse_all(struct parser *parser)
{
	bool has_events = false;

	while (parser->tsdl.token != TOKEN_END) {
		if (take(parser, "typealias")) {
			parse_alias(parser);
		} else if (!has_events && take(parser, "trace")) {
			parse_trace(parser);
		} else if (!has_events && take(parser, "stream")) {
			parse_stream(parser);
		} else if (take(parser, "clock")) {
			for (expect(parser, "{"); goes_on(parser); expect(parser, ";"))
				skip_assignment(parser);
		} else {
			expect(parser, "event");
			parse_event(parser);
			has_events = true;
		}
		expect(parser, ";");
	}
	if (!knows_headers(parser))
		refuse(parser, "the headers of packets or events are not ltt's");
}

static struct layout *compile(const char *text, const char *abi, const char **problem)
{
	struct layout *layout = g_new0(struct layout, 1);
	struct parser parser = {
		.text = text,
		.abi = abi,
		.aliases = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.labels = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
		.context = g_array_new(false, false, sizeof(struct declared)),
		.layout = layout,
	};

	layout->classes = g_ptr_array_new_with_free_func(event_class_free);
	g_ptr_array_set_size(layout->classes, EXTENDED_ID);
	tsdl_begin(&parser.tsdl, text);
	parse_all(&parser);
	g_hash_table_unref(parser.aliases);
	g_ptr_array_unref(parser.labels);
	g_array_unref(parser.context);
	*problem = parser.problem;
	if (!parser.problem)
		return layout;
	g_ptr_array_unref(layout->classes);
	g_free(layout);
	return NULL;
}

/* The two parts of the text around the clock, which differs from chunk to chunk. */
struct declarations {
	const char *head, *tail;
	size_t head_size, tail_size;
};

static struct declarations declarations_of(const char *text, size_t size)
{
	const char *clock = tsdl_find_block(text, "clock");
	const char *after = clock ? strchr(clock, '}') : NULL;

	if (!after || after > text + size)
		return (struct declarations){ text, "", size, 0 };
	return (struct declarations){ text, after, clock - text, text + size - after };
}

static bool are_equal(struct declarations a, struct declarations b)
{
	return a.head_size == b.head_size && a.tail_size == b.tail_size &&
	       !memcmp(a.head, b.head, a.head_size) && !memcmp(a.tail, b.tail, a.tail_size);
}

const struct layout *layout_get(const char *metadata, size_t size, const char *abi,
				const char **problem)
{
	static struct {
		char *text;
		size_t size;
		const char *abi;
		const struct layout *layout;
	} last;

	if (last.layout && last.abi == abi &&
	    are_equal(declarations_of(last.text, last.size), declarations_of(metadata, size)))
		return last.layout;
	g_free(last.text);
	last.text = g_strndup(metadata, size);
	last.size = size;
	last.abi = abi;
	last.layout = compile(last.text, abi, problem);
	return last.layout;
}
