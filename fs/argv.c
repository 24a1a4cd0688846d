// SPDX-License-Identifier: GPL-2.0
/* The arguments of an exec. */
#include <linux/binfmts.h>
#include <linux/mm.h>

#include "schema/values.h"

/*
 * By now they lie at bprm->p in the new address space, which no thread can
 * write to, with the environment after them.
 */
void ltt_argv_copy(struct ltt_argv *args, struct linux_binprm *bprm)
{
	u32 size = min(bprm->exec - bprm->p, (unsigned long)LTT_ARGV_MAX);

	args->argc = bprm->argc;
	if (!ltt_wanted(fs_exec))
		return;
	args->strings = kvmalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (args->strings)
		ltt_argv_measure(args, access_remote_vm(bprm->mm, bprm->p, args->strings, size, 0));
}

/* For ftrace, which has no arrays of strings. @size is 1 to args->size. */
void ltt_argv_join(char *line, const struct ltt_argv *args, size_t size)
{
	size_t i;

	for (i = 0; i < size - 1; i++)
		line[i] = args->strings[i] ?: ' ';
	line[i] = '\0';
}
