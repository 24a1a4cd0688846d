// SPDX-License-Identifier: GPL-2.0
#include "use.h"

bool use_belongs_in_sets(const char *name)
{
	if (name[0] == '<')
		return strchr(name, '/');
	return name[0] == '/' || !(strstr(name, ":[") || g_str_has_prefix(name, "anon_inode:"));
}

static unsigned int sets_of_open(const struct machine *machine, u32 flags)
{
	unsigned int sets = 0;

	if (machine_has_flag(machine, FLAGS_OPEN, flags, "O_PATH"))
		return 0;
	if (machine_has_flag(machine, FLAGS_OPEN, flags, "O_RDONLY"))
		sets |= 1U << SET_READ;
	if (machine_has_flag(machine, FLAGS_OPEN, flags, "O_CREAT") ||
	    machine_has_flag(machine, FLAGS_OPEN, flags, "O_TRUNC"))
		sets |= 1U << SET_WRITTEN;
	return sets;
}

struct use use_of(const struct machine *machine, const struct access *access)
{
	static const unsigned int sets[] = {
		[ACCESS_READ] = 1U << SET_READ,
		[ACCESS_WRITE] = 1U << SET_WRITTEN,
		[ACCESS_LOAD] = 1U << SET_READ,
		[ACCESS_CHANGE] = 1U << SET_WRITTEN,
		[ACCESS_REMOVE] = 1U << SET_REMOVED,
		[ACCESS_ATTRIBUTES] = 1U << SET_ATTRIBUTES,
	};
	const bool failed = access->ret < 0;

	if (access->kind == ACCESS_READ || access->kind == ACCESS_WRITE)
		return (struct use){
			.kind = access->kind == ACCESS_READ ? USE_READ : USE_WRITE,
			.bytes = failed ? 0 : access->ret,
			.failed = failed,
			.sets = failed ? 0 : sets[access->kind],
		};
	if (access->ret == -ERROR_NOENT)
		return (struct use){ .sets = 1U << SET_NOT_FOUND };
	if (failed)
		return (struct use){ .kind = USE_UNCOUNTED };
	if (access->kind == ACCESS_OPEN)
		return (struct use){
			.kind = USE_OPEN, .sets = sets_of_open(machine, access->flags)
		};
	return (struct use){ .sets = sets[access->kind] };
}
