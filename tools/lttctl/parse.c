// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "lib/values.h"
#include "parse.h"

static bool is_number(const char *text)
{
	u64 number;

	return value_parse_number(text, 0, UINT64_MAX, &number) != -EINVAL;
}

int parse_number(const char *text, u64 min, u64 max, u64 *number)
{
	if (value_parse_number(text, min, max, number))
		return fail("'%s' is not a number from %" PRIu64 " to %" PRIu64, text, min, max);
	return 0;
}

static int explain(int error, const char *text, const char *kind)
{
	if (error == -ERANGE)
		return fail("'%s' is too large", text);
	return error ? fail("'%s' is not %s", text, kind) : 0;
}

int parse_size(const char *text, u64 *bytes)
{
	return explain(value_parse_size(text, bytes), text, "a size, such as 512k or 4M");
}

int parse_duration(const char *text, u64 *ns)
{
	return explain(value_parse_duration(text, NSEC_PER_SEC, ns), text,
		       "a time, such as 10ms, 30s or 1h");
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
