// SPDX-License-Identifier: GPL-2.0
#include "call_set.h"
#include "embed.h"
#include "lib/values.h"

EMBED(call_classes, "call_classes.txt");

static bool add_class(struct call_set *set, const char *name)
{
	g_auto(GStrv) lines = g_strsplit(call_classes, "\n", 0);
	const unsigned int before = set->globs->len;

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) classes = NULL;
		char *globs = *line, *word;

		classes = g_strsplit(strsep(&globs, "\t"), ",", 0);
		if (!globs || !g_strv_contains((const char *const *)classes,
					       strcmp(name, "net") ? name : "network"))
			continue;
		while ((word = value_next_word(&globs)))
			g_ptr_array_add(set->globs, g_strdup(word));
	}
	return set->globs->len > before;
}

static void add_expression(struct call_set *set, const char *pattern)
{
	g_autoptr(GError) error = NULL;

	g_ptr_array_add(set->expressions, g_regex_new(pattern, G_REGEX_RAW, 0, &error));
	if (error)
		die_usage("trace=/%s: %s", pattern, error->message);
}

static void add_word(struct call_set *set, const char *word)
{
	/* strace still takes these without the percent sign. */
	static const char *const old_classes[] = {
		"file", "desc", "network", "process", "signal", "ipc", "memory", NULL
	};
	/* As in strace, a question mark says that the kernel need not have the call. */
	const bool optional = *word == '?';
	g_autofree char *name = g_ascii_strdown(word + optional, -1);

	if (*name == '/') {
		add_expression(set, word + optional + 1);
	} else if (*name == '%') {
		if (!add_class(set, name + 1))
			die_usage("there is no class of calls '%s'; there are %s and those of stat",
				  word, "%file, %desc, %network, %process, %signal, %ipc, %memory, %creds, %clock");
	} else if (g_strv_contains(old_classes, name)) {
		add_class(set, name);
	} else if (strcmp(name, "none")) {
		g_ptr_array_add(set->globs, g_strdup(strcmp(name, "all") ? name : "*"));
		if (!optional)
			g_ptr_array_add(set->required, set->globs->pdata[set->globs->len - 1]);
	}
}

struct call_set *call_set_parse(const char *text)
{
	struct call_set *set = g_new(struct call_set, 1);
	g_autofree char *copy = g_strdup(text + (*text == '!'));
	char *list = copy, *word = value_next_word(&list);

	if (!word)
		die_usage("trace= needs the name of a call, or a class such as %%file");
	*set = (struct call_set){ *text == '!', g_ptr_array_new(), g_ptr_array_new(),
				  g_ptr_array_new() };
	for (; word; word = value_next_word(&list))
		add_word(set, word);
	return set;
}

bool call_set_has(const struct call_set *set, const char *name)
{
	for (unsigned int i = 0; i < set->globs->len; i++)
		if (g_pattern_match_simple(set->globs->pdata[i], name))
			return !set->negated;
	for (unsigned int i = 0; i < set->expressions->len; i++)
		if (g_regex_match(set->expressions->pdata[i], name, 0, NULL))
			return !set->negated;
	return set->negated;
}
