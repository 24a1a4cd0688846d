// SPDX-License-Identifier: GPL-2.0
/* Facts about the running kernel that decide whether the module can be loaded. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <linux/capability.h>

#include "running.h"

enum search { UNREADABLE, ABSENT, FOUND };

static enum search search_file(const char *path, const char *text)
{
	enum search result = UNREADABLE;
	FILE *file = fopen(path, "re");
	char line[1024];

	if (!file)
		return UNREADABLE;
	/* An empty file tells nothing: containers hide /proc/kallsyms that way. */
	while (result != FOUND && fgets(line, sizeof(line), file))
		result = strstr(line, text) ? FOUND : ABSENT;
	if (ferror(file))
		result = UNREADABLE;
	fclose(file);
	return result;
}

const char *running_release(void)
{
	static struct utsname system;

	uname(&system);
	return system.release;
}

bool running_lacks(const char *option, const char *symbol)
{
	char path[PATH_MAX], text[128];
	enum search result;

	snprintf(path, sizeof(path), "/boot/config-%s", running_release());
	snprintf(text, sizeof(text), "CONFIG_%s=y", option);
	result = search_file(path, text);
	/* Not every distribution installs the configuration. */
	if (result == UNREADABLE) {
		snprintf(text, sizeof(text), " %s\n", symbol);
		result = search_file("/proc/kallsyms", text);
	}
	return result == ABSENT;
}

bool running_lockdown_is(const char *level)
{
	char text[32];

	snprintf(text, sizeof(text), "[%s]", level);
	return search_file("/sys/kernel/security/lockdown", text) == FOUND;
}

bool running_modules_disabled(void)
{
	return search_file("/proc/sys/kernel/modules_disabled", "1") == FOUND;
}

bool running_was_given(const char *parameter)
{
	FILE *file = fopen("/proc/cmdline", "re");
	size_t length = strlen(parameter);
	bool found = false;
	char word[4096];

	if (!file)
		return false;
	/* What follows "--" is for init. */
	while (fscanf(file, "%4095s", word) == 1 && strcmp(word, "--")) {
		const char *name = word + (*word == '"');

		if (!strncmp(name, parameter, length) && name[length] == '=')
			found = name[length + 1];
	}
	fclose(file);
	return found;
}

bool running_denies_us_modules(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	/* The initial namespace maps every user id. */
	if (search_file("/proc/self/uid_map", " 4294967295\n") == ABSENT)
		return true;
	return !syscall(SYS_capget, &header, sets) &&
	       !(sets[CAP_TO_INDEX(CAP_SYS_MODULE)].effective & CAP_TO_MASK(CAP_SYS_MODULE));
}
