// SPDX-License-Identifier: GPL-2.0
/* Turns the lists in constants.txt into tables, and values into names. */
#include "constants.h"
#include "output/text.h"
#include "embed.h"

extern const char constant_lists[];
EMBED(constant_lists, "report/constants.txt");

struct constant {
	u64 value;
	const char *name;
};

struct constants {
	GArray *commands, *flags;
	u64 all_flags;
};

/* Adds the words of one list, up to the next one's heading. */
static void parse(struct constants *set, const char *list)
{
	g_autofree char *text = g_strndup(list, strcspn(list, "["));
	char **words = g_strsplit_set(text, "\n ", 0);
	GArray *constants = set->commands;
	struct constant constant;
	u64 next = 0;

	for (char **word = words; *word; word++) {
		char *number = strchr(*word, '=');

		if (!strcmp(*word, "flags:")) {
			constants = set->flags;
			next = 1;
		}
		if (!**word || g_str_has_suffix(*word, ":"))
			continue;
		if (number)
			*number++ = '\0';
		constant.value = number ? g_ascii_strtoull(number, NULL, 0) : next;
		constant.name = g_intern_string(*word);
		g_array_append_val(constants, constant);
		next = constants == set->flags ? constant.value << 1 : constant.value + 1;
		set->all_flags |= constants == set->flags ? constant.value : 0;
	}
	g_strfreev(words);
}

static struct constants *constants_new(const char *name, const struct machine *machine)
{
	g_autofree char *common = g_strdup_printf("\n[%s]", name);
	g_autofree char *own = g_strdup_printf("\n[%s:%s]", name, machine_family(machine));
	g_autofree char *variant = g_strdup_printf("\n[%s:%s]", name, machine_variant(machine));
	/* The first name of a number counts. */
	const char *const headings[] = { variant, common, own };
	struct constants *set = g_new0(struct constants, 1);

	set->commands = g_array_new(false, false, sizeof(struct constant));
	set->flags = g_array_new(false, false, sizeof(struct constant));
	for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
		const char *list = strstr(constant_lists, headings[i]);

		if (list)
			parse(set, list + strlen(headings[i]));
	}
	return set;
}

const struct constants *constants_find(const struct machine *machine, const char *name)
{
	static GHashTable *sets;
	char key[64];

	sets = sets ?: g_hash_table_new(g_str_hash, g_str_equal);
	snprintf(key, sizeof(key), "%s:%s:%s", name, machine_family(machine),
		 machine_variant(machine));
	if (!g_hash_table_contains(sets, key))
		g_hash_table_insert(sets, g_strdup(key), constants_new(name, machine));
	return g_hash_table_lookup(sets, key);
}

static const char *command_name(const struct constants *set, u64 value)
{
	for (unsigned int i = 0; i < set->commands->len; i++)
		if (g_array_index(set->commands, struct constant, i).value == value)
			return g_array_index(set->commands, struct constant, i).name;
	return NULL;
}

const char *constants_name(const struct constants *set, u64 value)
{
	return set ? command_name(set, value & ~set->all_flags) : NULL;
}

void constants_format(GString *out, const struct constants *set, u64 value)
{
	/* A command may also be a name for several flags together. */
	const char *whole = set ? command_name(set, value) : NULL;
	const char *command = whole ?: constants_name(set, value);
	const size_t start = out->len;

	text_add(out, command ?: "");
	for (unsigned int i = 0; set && !whole && i < set->flags->len; i++) {
		const struct constant *flag = &g_array_index(set->flags, struct constant, i);

		if (value & flag->value)
			text_add(text_add(out, out->len > start ? "|" : ""), flag->name);
	}
	value &= set ? ~set->all_flags : ~0ULL;
	if (!command && (value || out->len == start))
		text_hex(text_add(out, out->len > start ? "|" : ""), value);
}
