/* SPDX-License-Identifier: GPL-2.0 */
/* The tokens of TSDL, the language of CTF 1.8's metadata. */
#ifndef LTTREPORT_TSDL_H
#define LTTREPORT_TSDL_H

#include "util.h"

enum token { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SIGN };

/* The current token, and what follows it. */
struct tsdl {
	enum token token;
	const char *text;	/* a string's is without its quotes */
	size_t length;
	u64 number;		/* a negative one wraps */
	const char *rest;
};

/* @text ends with a NUL. */
void tsdl_begin(struct tsdl *tsdl, const char *text);
void tsdl_next(struct tsdl *tsdl);
/* The token's text with its escapes undone, for g_free(). */
char *tsdl_copy(const struct tsdl *tsdl);

/* Whether the token is this word or sign. */
static inline bool tsdl_is(const struct tsdl *tsdl, const char *text)
{
	return tsdl->token != TOKEN_STRING && tsdl->length == strlen(text) &&
	       !memcmp(tsdl->text, text, tsdl->length);
}

/* The first line that begins a block called @name, or NULL. */
const char *tsdl_find_block(const char *text, const char *name);
/* Adds the numbers and strings that are assigned in the block at @block, as text. */
void tsdl_read_block(const char *block, GHashTable *values);

#endif /* LTTREPORT_TSDL_H */
