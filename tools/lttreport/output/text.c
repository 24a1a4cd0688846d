// SPDX-License-Identifier: GPL-2.0
/*
 * Values as text. A traced program chooses its own names, so none reaches a
 * terminal, a JSON parser or a browser except through this file.
 */
#include <math.h>

#include "lib/json.h"
#include "text.h"

static bool is_plain(char c)
{
	return c >= ' ' && c <= '~';
}

/* Not controls, nor what breaks a line or turns its direction. */
static bool is_visible(gunichar c)
{
	return g_unichar_isprint(c) && c != 0x2028 && c != 0x2029;
}

/* As in C, with a backslash before each character of @special. */
static void escape(GString *out, const char *s, const char *special)
{
	uint32_t c;
	int length;

	for (;; s += length) {
		const char *start = s;

		while (is_plain(*s) && *s != special[0] && *s != special[1])
			s++;
		text_add_len(out, start, s - start);
		if (!*s)
			return;
		length = utf8_decode(s, &c);
		if (is_plain(*s)) {
			g_string_append_c(g_string_append_c(out, '\\'), *s);
		} else if (*s == '\n' || *s == '\t') {
			text_add(out, *s == '\n' ? "\\n" : "\\t");
		} else if (length && is_visible(c)) {
			text_add_len(out, s, length);
		} else {
			g_string_append_printf(out, "\\x%02x", (u8)*s);
			length = 1;
		}
	}
}

void text_escape(GString *out, const char *raw)
{
	escape(out, raw, "\\");
}

void text_reveal(GString *out, const char *text)
{
	escape(out, text, "\0");
}

void text_quote(GString *out, const char *raw)
{
	g_string_append_c(out, '"');
	escape(out, raw, "\\\"");
	g_string_append_c(out, '"');
}

/* With '<' escaped, the result is safe in a <script> too. */
static bool is_visible_in_json(uint32_t c)
{
	return c != '<' && is_visible(c);
}

static void put(void *out, const char *text, size_t length)
{
	text_add_len(out, text, length);
}

void text_json(GString *out, const char *raw)
{
	json_write_string(&(struct json_writer){ put, is_visible_in_json, JSON_SPELL }, out, raw);
}

/* For text whose names have been through text_escape() or text_quote(). */
void text_json_escaped(GString *out, const char *escaped)
{
	json_write_string(&(struct json_writer){ put, is_visible_in_json, JSON_SPELT }, out,
			  escaped);
}

void text_utf8(GString *out, const char *raw)
{
	uint32_t c;

	for (int length; *raw; raw += length ?: 1) {
		length = json_imitates_byte(raw) ? 0 : utf8_decode(raw, &c);
		if (length)
			text_add_len(out, raw, length);
		else
			g_string_append_printf(out, "\\x%02x", (u8)*raw);
	}
}

/* For HTML and SVG; @raw has been through text_escape() if it needs to. */
void text_markup(GString *out, const char *raw)
{
	char *safe = g_markup_escape_text(raw, -1);

	text_add(out, safe);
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
	text_add_len(out, p, end - p);
}

/* With @bits to a digit, after @prefix unless it is 0. */
static void power_of_two(GString *out, u64 value, unsigned int bits, const char *prefix)
{
	char buffer[24], *end = buffer + sizeof(buffer), *p = end;

	for (u64 left = value; left; left >>= bits)
		*--p = "0123456789abcdef"[left & ((1U << bits) - 1)];
	text_add(out, value ? prefix : "0");
	text_add_len(out, p, end - p);
}

void text_hex(GString *out, u64 value)
{
	power_of_two(out, value, 4, "0x");
}

void text_octal(GString *out, u64 value)
{
	power_of_two(out, value, 3, "0");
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
	static const double powers[] = { 1, 10, 100 };
	unsigned int decimals;
	double number = value;

	for (; number >= 999.5 && units[1]; units++)
		number /= step;
	decimals = value < 1000 ? 0 : (number < 99.95) + (number < 9.995);
	text_fixed(out, llrint(number * powers[decimals]), decimals);
	text_add(out, *units);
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

	while (is_plain(text[width]))
		width++;
	for (text += width; *text; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		if (c < 0x80)
			width++;
		else if (!g_unichar_iszerowidth(c))
			width += 1 + g_unichar_iswide(c);
	}
	return width;
}
