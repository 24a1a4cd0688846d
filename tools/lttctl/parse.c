// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "parse.h"

#define DIGITS	"0123456789"

struct unit {
	const char *names;	/* each between spaces */
	u64 scale;
};

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, DIGITS)];
}

int parse_number(const char *text, u64 min, u64 max, u64 *number)
{
	errno = 0;
	*number = strtoull(text, NULL, 10);
	if (!is_number(text) || errno || *number < min || *number > max)
		return fail("'%s' is not a number from %" PRIu64 " to %" PRIu64, text, min, max);
	return 0;
}

static int parse_scaled(const char *text, const struct unit *units, const char *kind, u64 *value)
{
	const char *rest = text + strspn(text, DIGITS ".");
	char name[16], *end;
	double number = strtod(text, &end);

	if (end == text || end != rest)
		return fail("'%s' is not %s", text, kind);

	snprintf(name, sizeof(name), " %s ", rest + strspn(rest, " "));
	for (; units->names; units++) {
		if (!strcasestr(units->names, name))
			continue;
		number = number * units->scale + 0.5;
		if (number >= 0x1p62)
			return fail("'%s' is too large", text);
		*value = number;
		return 0;
	}
	return fail("'%s' is not %s", text, kind);
}

int parse_size(const char *text, u64 *bytes)
{
	static const struct unit units[] = {
		{ "  b ", 1 },
		{ " k kb kib ", KIB },
		{ " m mb mib ", MIB },
		{ " g gb gib ", MIB * KIB },
		{ " t tb tib ", MIB * MIB },
		{ }
	};

	return parse_scaled(text, units, "a size, such as 512k or 4M", bytes);
}

int parse_duration(const char *text, u64 *ns)
{
	static const struct unit units[] = {
		{ " ns ", 1 },
		{ " us \u00b5s ", 1000 },
		{ " ms ", NSEC_PER_MSEC },
		{ "  s sec ", NSEC_PER_SEC },
		{ " m min ", 60 * NSEC_PER_SEC },
		{ " h ", 3600 * NSEC_PER_SEC },
		{ " d ", 86400 * NSEC_PER_SEC },
		{ }
	};

	return parse_scaled(text, units, "a time, such as 10ms, 30s or 1h", ns);
}

int parse_signal(const char *text, u64 *number)
{
	const char *name = strncasecmp(text, "SIG", 3) ? text : text + 3;

	if (is_number(text))
		return parse_number(text, 1, NSIG - 1, number);

	for (*number = 1; *number < NSIG; ++*number) {
		const char *known = sigabbrev_np(*number);

		if (known && !strcasecmp(known, name))
			return 0;
	}
	return fail("'%s' is not a signal, such as SEGV or 11", text);
}

/* Not getpwnam(), which a static program cannot use. */
int parse_user(const char *text, u64 *uid)
{
	struct passwd *user;
	FILE *users;

	if (is_number(text))
		return parse_number(text, 0, UINT32_MAX - 1, uid);

	users = fopen("/etc/passwd", "re");
	if (!users)
		return fail("cannot look up '%s' in /etc/passwd: %m", text);
	do {
		user = fgetpwent(users);
	} while (user && strcmp(user->pw_name, text));
	fclose(users);
	if (!user)
		return fail("there is no user '%s' in /etc/passwd; give the number", text);
	*uid = user->pw_uid;
	return 0;
}

char *next_word(char **list)
{
	char *word;

	do {
		word = strsep(list, ", \t\n");
	} while (word && !*word);
	return word;
}
