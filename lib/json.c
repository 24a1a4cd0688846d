// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "json.h"

int utf8_decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	int length;

	*code = bytes[0];
	if (*code < 0x80)
		return 1;
	if (*code < 0xc0 || *code >= 0xf8)
		return 0;

	length = 2 + (*code >= 0xe0) + (*code >= 0xf0);
	*code &= 0x7f >> length;
	for (int i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return length;
}

bool json_imitates_byte(const char *s)
{
	if (s[0] != '\\' || s[1] != 'x' || !s[2] || !s[3])
		return false;
	return (strchr("89abcdef", s[2]) && strchr("0123456789abcdef", s[3])) ||
	       (s[2] == '5' && s[3] == 'c');
}

static bool is_ordinary(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<';
}

/* Writes the character at @text, and returns its length there. */
static int write_special(const struct json_writer *writer, void *out, const char *text)
{
	char form[sizeof("\\ud800\\udc00")];
	uint32_t code;
	const int length = utf8_decode(text, &code);

	if (!length && writer->bytes == JSON_REPLACE)
		snprintf(form, sizeof(form), "\\ufffd");
	else if (!length || (writer->bytes == JSON_SPELL && json_imitates_byte(text)))
		snprintf(form, sizeof(form), "\\\\x%02x", (unsigned char)*text);
	else if (code == '"' || code == '\\')
		snprintf(form, sizeof(form), "\\%c", *text);
	else if (writer->is_visible(code))
		snprintf(form, sizeof(form), "%.*s", length, text);
	else if (code <= 0xffff)
		snprintf(form, sizeof(form), "\\u%04x", code);
	else
		snprintf(form, sizeof(form), "\\u%04x\\u%04x", (uint16_t)(0xd7c0 + (code >> 10)),
			 0xdc00 + (code & 0x3ff));
	writer->put(out, form, strlen(form));
	return length ?: 1;
}

void json_write_string(const struct json_writer *writer, void *out, const char *text)
{
	writer->put(out, "\"", 1);
	while (*text) {
		const char *start = text;

		while (is_ordinary(*text))
			text++;
		writer->put(out, start, text - start);
		if (*text)
			text += write_special(writer, out, text);
	}
	writer->put(out, "\"", 1);
}
