// SPDX-License-Identifier: GPL-2.0
/* What is known of a syscall from its name alone. */
#include "syscall.h"

const struct syscall *syscall_intern(const char *abi, const char *name)
{
	static const char *const mappers[] = { "mmap", "mmap2", "mremap", "brk", "shmat", NULL };
	static const char *const changers[] = {
		"munmap", "mremap", "unshare", "close_range", "chroot", "pivot_root", "execve",
		"execveat", "rename", "renameat", "renameat2", NULL
	};
	char *key = g_strconcat(abi, " ", name, NULL);
	static GHashTable *all;
	struct syscall *syscall;

	if (!all)
		all = g_hash_table_new(g_str_hash, g_str_equal);
	syscall = g_hash_table_lookup(all, key);
	if (syscall) {
		g_free(key);
		return syscall;
	}
	syscall = g_new(struct syscall, 1);
	syscall->name = g_intern_string(name);
	syscall->abi = g_intern_string(abi);
	syscall->index = g_hash_table_size(all);
	syscall->has_result = !g_str_has_suffix(name, "sigreturn");
	syscall->gives_address = g_strv_contains(mappers, name);
	syscall->multiplexes = !strcmp(name, "socketcall") || !strcmp(name, "ipc");
	syscall->has_lasting_effect = g_strv_contains(changers, name);
	g_hash_table_insert(all, key, syscall);
	return syscall;
}
