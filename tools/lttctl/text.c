// SPDX-License-Identifier: GPL-2.0
/* Text for people and for JSON. */
#include <ctype.h>
#include <string.h>

#include "lib/json.h"
#include "text.h"

#define NEAREST_LENGTH_MAX	64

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
		int length = utf8_decode(text, &code);

		if (length && !is_control(code))
			fwrite(text, 1, length, out);
		else
			for (int i = 0; i < (length ?: 1); i++)
				fprintf(out, "\\x%02x", (unsigned char)text[i]);
		text += length ?: 1;
	}
}

static bool is_visible(u32 code)
{
	return !is_control(code);
}

static void put(void *out, const char *text, size_t length)
{
	fwrite(text, 1, length, out);
}

void print_json_string(FILE *out, const char *text)
{
	json_write_string(&(struct json_writer){ put, is_visible, JSON_REPLACE }, out, text);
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
