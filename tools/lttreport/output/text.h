/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_TEXT_H
#define LTTREPORT_TEXT_H

#include "util.h"

/* Each of these appends to @out. The first four take any bytes at all. */
void text_escape(GString *out, const char *raw);
void text_quote(GString *out, const char *raw);
void text_json(GString *out, const char *raw);
void text_markup(GString *out, const char *raw);

/* As text_escape(), but it leaves backslashes alone, so it does not change escaped text. */
void text_reveal(GString *out, const char *text);
/* Valid UTF-8: the string that a JSON parser would get from text_json(). */
void text_utf8(GString *out, const char *raw);
void text_json_escaped(GString *out, const char *escaped);
void text_int(GString *out, s64 value);
/* As "%#llx" and "%#llo" would. */
void text_hex(GString *out, u64 value);
void text_octal(GString *out, u64 value);
void text_fixed(GString *out, u64 value, unsigned int decimals);
void text_duration(GString *out, u64 ns);
void text_bytes(GString *out, u64 bytes);
void text_words(GString *out, char *const *words);

unsigned int text_width(const char *text);

#endif /* LTTREPORT_TEXT_H */
