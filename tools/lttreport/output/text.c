// SPDX-License-Identifier: GPL-2.0
/*
 * Values as text. A traced program chooses its own names, so none reaches a
 * terminal, a JSON parser or a browser except through this file.
 */
#include "text.h"

static bool is_plain(char c)
{
	return c >= ' ' && c <= '~';
}

/* The length of the character at @s, or 0 if that is not valid UTF-8. */
static int decode(const char *s, gunichar *c)
{
	*c = g_utf8_get_char_validated(s, -1);
	return *c > 0x10ffff ? 0 : g_utf8_next_char(s) - s;
}

/* Not controls, nor what breaks a line or turns its direction. */
static bool is_visible(gunichar c)
{
	return g_unichar_isprint(c) && c != 0x2028 && c != 0x2029;
}

/* As in C, with a backslash before each character of @special. */
static void escape(GString *out, const char *s, const char *special)
{
	gunichar c;
	int length;

	for (; *s; s += length) {
		length = 1;
		if (is_plain(*s)) {
			if (*s == special[0] || *s == special[1])
				g_string_append_c(out, '\\');
			g_string_append_c(out, *s);
		} else if (*s == '\n' || *s == '\t') {
			g_string_append(out, *s == '\n' ? "\\n" : "\\t");
		} else if (decode(s, &c) && is_visible(c)) {
			length = g_utf8_next_char(s) - s;
			g_string_append_len(out, s, length);
		} else {
			g_string_append_printf(out, "\\x%02x", (u8)*s);
		}
	}
}

void text_escape(GString *out, const char *raw)
{
	escape(out, raw, "\\");
}

void text_quote(GString *out, const char *raw)
{
	g_string_append_c(out, '"');
	escape(out, raw, "\\\"");
	g_string_append_c(out, '"');
}

static void json_character(GString *out, gunichar c)
{
	if (c > 0xffff) {
		g_string_append_printf(out, "\\u%04x", 0xd7c0 + (c >> 10));
		c = 0xdc00 + (c & 0x3ff);
	}
	g_string_append_printf(out, "\\u%04x", c);
}

/*
 * JSON cannot hold a byte that is not UTF-8, so that becomes the four
 * characters \xNN. With '<' escaped, the result is safe in a <script> too.
 */
void text_json(GString *out, const char *raw)
{
	gunichar c;
	int length;

	g_string_append_c(out, '"');
	for (; *raw; raw += MAX(length, 1)) {
		length = 1;
		if (is_plain(*raw) && *raw != '<') {
			if (*raw == '"' || *raw == '\\')
				g_string_append_c(out, '\\');
			g_string_append_c(out, *raw);
			continue;
		}
		length = decode(raw, &c);
		if (!length)
			g_string_append_printf(out, "\\\\x%02x", (u8)*raw);
		else if (c != '<' && is_visible(c))
			g_string_append_len(out, raw, length);
		else
			json_character(out, c);
	}
	g_string_append_c(out, '"');
}

/* For HTML and SVG; @raw has been through text_escape() if it needs to. */
void text_markup(GString *out, const char *raw)
{
	char *safe = g_markup_escape_text(raw, -1);

	g_string_append(out, safe);
	g_free(safe);
}

/* @value / 10^@decimals, exactly. printf() would be most of the log's time. */
void text_fixed(GString *out, u64 value, unsigned int decimals)
{
	char buffer[32], *end = buffer + sizeof(buffer), *p = end;
	unsigned int digits = 0;

	do {
		*--p = '0' + value % 10;
		value /= 10;
		if (++digits == decimals)
			*--p = '.';
	} while (value || digits <= decimals);
	g_string_append_len(out, p, end - p);
}

void text_int(GString *out, s64 value)
{
	if (value < 0)
		g_string_append_c(out, '-');
	text_fixed(out, value < 0 ? -(u64)value : (u64)value, 0);
}

/* Three significant digits in the largest unit that leaves one before the point. */
static void scaled(GString *out, u64 value, unsigned int step,
		   const char *const *units)
{
	double number = value;

	if (value < 1000) {
		g_string_append_printf(out, "%llu%s", value, *units);
		return;
	}
	for (; number >= 999.5 && units[1]; units++)
		number /= step;
	g_string_append_printf(out, "%.*f%s", (number < 99.95) + (number < 9.995),
			       number, *units);
}

void text_duration(GString *out, u64 ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s", NULL };

	scaled(out, ns, 1000, units);
}

void text_bytes(GString *out, u64 bytes)
{
	static const char *const units[] = { "", "K", "M", "G", "T", NULL };

	scaled(out, bytes, 1024, units);
}

/* A command line, with quotes where a word's bounds would be in doubt. */
void text_words(GString *out, char *const *words)
{
	for (char *const *word = words; *word; word++) {
		if (word != words)
			g_string_append_c(out, ' ');
		if (!**word || strpbrk(*word, " \"'\t\n"))
			text_quote(out, *word);
		else
			text_escape(out, *word);
	}
}

/* The columns that escaped @text takes on a terminal. */
unsigned int text_width(const char *text)
{
	unsigned int width = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		if (c < 0x80)
			width++;
		else if (!g_unichar_iszerowidth(c))
			width += 1 + g_unichar_iswide(c);
	}
	return width;
}
