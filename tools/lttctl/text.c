// SPDX-License-Identifier: GPL-2.0
/* Text for people and for JSON. */
#include <ctype.h>
#include <string.h>

#include "text.h"

#define NEAREST_LENGTH_MAX	64

/* Returns the length of the UTF-8 character at @text, or 0 if there is none. */
static int decode(const char *text, u32 *code)
{
	static const u32 smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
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

/* C0, DEL, C1, and the characters that reorder a line. */
static bool is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

void print_text(FILE *out, const char *text)
{
	while (*text) {
		u32 code;
		int length = decode(text, &code);

		if (length && !is_control(code))
			fwrite(text, 1, length, out);
		else
			for (int i = 0; i < (length ?: 1); i++)
				fprintf(out, "\\x%02x", (unsigned char)text[i]);
		text += length ?: 1;
	}
}

void print_json_string(FILE *out, const char *text)
{
	fputc('"', out);
	while (*text) {
		u32 code;
		int length = decode(text, &code);

		if (!length)
			fputs("\\ufffd", out);
		else if (is_control(code))
			fprintf(out, "\\u%04x", code);
		else if (code == '"' || code == '\\')
			fprintf(out, "\\%c", *text);
		else
			fwrite(text, 1, length, out);
		text += length ?: 1;
	}
	fputc('"', out);
}

struct short_text size_text(u64 bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	struct short_text result;
	size_t unit = 0;
	u64 scale = 1;

	while (bytes / scale >= 1024 && unit < ARRAY_SIZE(units) - 1) {
		scale *= 1024;
		unit++;
	}
	snprintf(result.text, sizeof(result.text), "%.*f %s", bytes % scale ? 1 : 0,
		 (double)bytes / scale, units[unit]);
	return result;
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static unsigned int edit_distance(const char *a, const char *b)
{
	unsigned char cost[NEAREST_LENGTH_MAX + 1][NEAREST_LENGTH_MAX + 1];
	size_t rows = strnlen(a, NEAREST_LENGTH_MAX);
	size_t columns = strnlen(b, NEAREST_LENGTH_MAX);

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			bool differ;

			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			differ = tolower((unsigned char)a[i - 1]) != b[j - 1];
			cost[i][j] = min_u64(min_u64(cost[i - 1][j], cost[i][j - 1]) + 1,
					     cost[i - 1][j - 1] + differ);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = min_u64(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	unsigned int distance = edit_distance(nearest->word, name);

	/* A forgotten prefix, as in "open" for fs_open, is a small mistake. */
	if (!strcasestr(name, nearest->word))
		distance *= NEAREST_LENGTH_MAX;
	if (!nearest->name || distance < nearest->distance) {
		nearest->name = name;
		nearest->distance = distance;
	}
}
