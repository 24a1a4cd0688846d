// SPDX-License-Identifier: GPL-2.0
/* The command line and its times; and each word of it through the escapers. */
#include "fuzz.h"
#include "options.h"
#include "output/text.h"

static void check_escaped(void (*escape)(GString *, const char *), const char *raw)
{
	g_autoptr(GString) text = g_string_new(NULL);

	escape(text, raw);
	assert(g_utf8_validate(text->str, text->len, NULL));
	assert(escape != text_json || !strchr(text->str, '<'));
	printf("%*s", (int)text_width(text->str), text->str);
}

void fuzz(struct input *input)
{
	static const struct extent extents[] = {
		{ 5 * NSEC_PER_SEC, 7200 * NSEC_PER_SEC, 1700000000 * NSEC_PER_SEC },
		{ 0, MAX_TIME - 1, MAX_TIME - 1 },
		{ 0, 0, 1 - MAX_TIME },
	};
	const struct extent *extent = &extents[take(input) % G_N_ELEMENTS(extents)];
	unsigned int allowed = take(input) & 1 ? ~0U : OPT_SELECT;
	struct options options;
	u64 from, to;
	int argc;
	char **argv = take_words(input, "time", &argc);

	for (int i = 0; i < argc; i++) {
		check_escaped(text_escape, argv[i]);
		check_escaped(text_quote, argv[i]);
		check_escaped(text_json, argv[i]);
	}
	options_parse(&options, argc, argv, allowed);
	options_window(&options, extent, &from, &to);
	assert(extent->begin <= from && from <= to && to <= extent->end);
}
