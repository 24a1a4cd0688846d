// SPDX-License-Identifier: GPL-2.0
#include "tsdl.h"

static const char *skip_blanks(const char *at)
{
	for (;;) {
		while (g_ascii_isspace(*at))
			at++;
		if (at[0] != '/' || (at[1] != '*' && at[1] != '/'))
			return at;
		if (at[1] == '/') {
			at = strchrnul(at, '\n');
		} else {
			const char *end = strstr(at + 2, "*/");

			at = end ? end + 2 : strchrnul(at, '\0');
		}
	}
}

/* Returns what follows it. One that does not end is the end of the text. */
static const char *scan_string(struct tsdl *tsdl, const char *at)
{
	tsdl->text = ++at;
	for (; *at && *at != '"'; at++)
		at += at[0] == '\\' && at[1];
	tsdl->token = *at ? TOKEN_STRING : TOKEN_END;
	tsdl->length = *at ? at - tsdl->text : 0;
	return at + !!*at;
}

void tsdl_next(struct tsdl *tsdl)
{
	const char *at = skip_blanks(tsdl->rest);
	char *end;

	if (*at == '"') {
		tsdl->rest = scan_string(tsdl, at);
		return;
	}
	tsdl->text = at;
	if (g_ascii_isalpha(*at) || *at == '_') {
		tsdl->token = TOKEN_WORD;
		while (g_ascii_isalnum(*at) || *at == '_' || *at == '.')
			at++;
	} else if (g_ascii_isdigit(at[*at == '-'])) {
		tsdl->token = TOKEN_NUMBER;
		tsdl->number = strtoull(at, &end, 0);
		at = end;
	} else {
		tsdl->token = *at ? TOKEN_SIGN : TOKEN_END;
		at += !strncmp(at, "...", 3) ? 3 : !strncmp(at, ":=", 2) ? 2 : !!*at;
	}
	tsdl->length = at - tsdl->text;
	tsdl->rest = at;
}

void tsdl_begin(struct tsdl *tsdl, const char *text)
{
	*tsdl = (struct tsdl){ .rest = text };
	tsdl_next(tsdl);
}

char *tsdl_copy(const struct tsdl *tsdl)
{
	char *raw = g_strndup(tsdl->text, tsdl->length), *plain;

	if (tsdl->token != TOKEN_STRING || !strchr(raw, '\\'))
		return raw;
	plain = g_strcompress(raw);
	g_free(raw);
	return plain;
}

const char *tsdl_find_block(const char *text, const char *name)
{
	/* Thousands of lines start as "env" does, so a search with the newline is far slower. */
	for (const char *at = strstr(text, name); at; at = strstr(at + 1, name)) {
		const char *after = at + strlen(name);

		if (at > text && at[-1] == '\n' && after[strspn(after, " \t")] == '{')
			return at;
	}
	return NULL;
}

void tsdl_read_block(const char *block, GHashTable *values)
{
	struct tsdl tsdl, key = { 0 };
	int depth = 0;

	if (!block)
		return;
	for (tsdl_begin(&tsdl, block); tsdl.token != TOKEN_END; tsdl_next(&tsdl)) {
		if (tsdl_is(&tsdl, "{"))
			depth++;
		else if (tsdl_is(&tsdl, "}") && --depth <= 0)
			break;
		else if (tsdl.token == TOKEN_WORD)
			key = tsdl;
		else if (depth == 1 && key.text && tsdl.token == TOKEN_STRING)
			g_hash_table_insert(values, tsdl_copy(&key), tsdl_copy(&tsdl));
		else if (depth == 1 && key.text && tsdl.token == TOKEN_NUMBER)
			g_hash_table_insert(values, tsdl_copy(&key),
					    g_strdup_printf("%lld", (s64)tsdl.number));
	}
}
