/* SPDX-License-Identifier: GPL-2.0 */
/* Any bytes as a string in JSON. */
#ifndef LTT_LIB_JSON_H
#define LTT_LIB_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the length of the UTF-8 character at @text, or 0 if there is none. */
int utf8_decode(const char *text, uint32_t *code);

/* JSON cannot hold a byte that is not UTF-8. This says what takes its place. */
enum json_bytes {
	JSON_REPLACE,	/* U+FFFD */
	/* The four characters \xNN. A backslash that looks like the start of them becomes \x5c. */
	JSON_SPELL,
	JSON_SPELT,	/* the same, for text in which every backslash is escaped already */
};

/* Whether @s begins with text that a reader would take for a byte in the form \xNN. */
bool json_imitates_byte(const char *s);

struct json_writer {
	void (*put)(void *out, const char *text, size_t length);
	/* Asked of '<' and of all but printable ASCII. The others become \uNNNN. */
	bool (*is_visible)(uint32_t code);
	enum json_bytes bytes;
};

/* With its quotes. */
void json_write_string(const struct json_writer *writer, void *out, const char *text);

#endif /* LTT_LIB_JSON_H */
