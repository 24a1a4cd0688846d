// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "values.h"

#define DIGITS		"0123456789"
#define MAX_SPELLINGS	3

#define KIB		UINT64_C(1024)
#define SECOND		UINT64_C(1000000000)

struct unit {
	uint64_t scale;		/* 0 ends a table */
	const char *spellings[MAX_SPELLINGS];
};

static const struct unit size_units[] = {
	{ 1, { "b" } },
	{ KIB, { "k", "kb", "kib" } },
	{ KIB << 10, { "m", "mb", "mib" } },
	{ KIB << 20, { "g", "gb", "gib" } },
	{ KIB << 30, { "t", "tb", "tib" } },
	{ 0 }
};

static const struct unit time_units[] = {
	{ 1, { "ns" } },
	/* The micro sign and the Greek letter look alike. */
	{ 1000, { "us", "\u00b5s", "\u03bcs" } },
	{ SECOND / 1000, { "ms" } },
	{ SECOND, { "s", "sec" } },
	{ 60 * SECOND, { "m", "min" } },
	{ 3600 * SECOND, { "h" } },
	{ 86400 * SECOND, { "d" } },
	{ 0 }
};

int value_parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number)
{
	if (!*text || text[strspn(text, DIGITS)])
		return -EINVAL;
	errno = 0;
	*number = strtoull(text, NULL, 10);
	return errno || *number < min || *number > max ? -ERANGE : 0;
}

/* 0 if there is no such unit. */
static uint64_t find_scale(const struct unit *units, const char *name)
{
	for (; units->scale; units++)
		for (int i = 0; i < MAX_SPELLINGS && units->spellings[i]; i++)
			if (!strcasecmp(units->spellings[i], name))
				return units->scale;
	return 0;
}

/* In integers, rounding down: a double would drop the nanoseconds of a long time. */
static int parse_scaled(const char *text, const struct unit *units, uint64_t bare_scale,
			uint64_t *value)
{
	size_t nr_whole = strspn(text, DIGITS);
	const char *decimals = text + nr_whole + (text[nr_whole] == '.');
	size_t nr_decimals = strspn(decimals, DIGITS);
	const char *name = decimals + nr_decimals + strspn(decimals + nr_decimals, " ");
	uint64_t scale = *name ? find_scale(units, name) : bare_scale;
	uint64_t whole = 0, fraction = 0;

	if (!scale || (!nr_whole && !nr_decimals))
		return -EINVAL;
	for (size_t i = 0; i < nr_whole; i++) {
		if (whole > VALUE_LIMIT / 10)
			return -ERANGE;
		whole = 10 * whole + (uint64_t)(text[i] - '0');
	}
	while (nr_decimals--)
		fraction = (fraction + (uint64_t)(decimals[nr_decimals] - '0') * scale) / 10;
	if (whole > (VALUE_LIMIT - 1 - fraction) / scale)
		return -ERANGE;
	*value = whole * scale + fraction;
	return 0;
}

int value_parse_size(const char *text, uint64_t *bytes)
{
	return parse_scaled(text, size_units, 1, bytes);
}

int value_parse_duration(const char *text, uint64_t bare_unit, uint64_t *ns)
{
	return parse_scaled(text, time_units, bare_unit, ns);
}

char *value_next_word(char **list)
{
	char *word;

	do {
		word = strsep(list, ", \t\n");
	} while (word && !*word);
	return word;
}

char *value_expand_path(const char *path)
{
	const char *home = getenv("HOME");
	char *expanded;

	if (!home || path[0] != '~' || (path[1] && path[1] != '/'))
		return strdup(path);
	return asprintf(&expanded, "%s%s", home, path + 1) < 0 ? NULL : expanded;
}

bool value_is_stdout(const char *path)
{
	return !strcmp(path, "-");
}
