// SPDX-License-Identifier: GPL-2.0
/* fs_exec, its arguments, and the files that it opens. */
#include <linux/binfmts.h>
#include <linux/mm.h>

#include "call.h"
#include "hooks/machine.h"
#include "lists.h"

/* The page table entry of @address, and its lock. */
static pte_t *find_pte(struct mm_struct *mm, unsigned long address, spinlock_t **lock)
{
	pgd_t *pgd = pgd_offset(mm, address);
	p4d_t *p4d = pgd_none(*pgd) ? NULL : p4d_offset(pgd, address);
	pud_t *pud = !p4d || p4d_none(*p4d) ? NULL : pud_offset(p4d, address);
	pmd_t *pmd = !pud || pud_none(*pud) ? NULL : pmd_offset(pud, address);

	/* The stack has no huge pages until the exec has moved it into place. */
	if (!pmd || !pmd_present(*pmd) || pmd_bad(*pmd))
		return NULL;
	*lock = pte_lockptr(mm, pmd);
	return pte_offset_kernel(pmd, address);
}

/*
 * The arguments lie at bprm->p in the new address space, which no thread can
 * write to. access_remote_vm() may sleep, so walk to the pages ourselves. They
 * have just been written; should one be swapped out, the copy ends there.
 */
static u32 copy_pages(struct mm_struct *mm, unsigned long address, char *to, u32 size)
{
	u32 done, part;
	spinlock_t *lock;	/* keeps the page mapped */
	pte_t *entry, pte;

	for (done = 0; done < size; done += part, address += part) {
		part = min_t(u32, size - done, PAGE_SIZE - offset_in_page(address));
		entry = find_pte(mm, address, &lock);
		if (!entry)
			break;
		spin_lock(lock);
		pte = READ_ONCE(*entry);
		if (pte_present(pte))
			memcpy(to + done, page_address(pte_page(pte)) + offset_in_page(address),
			       part);
		spin_unlock(lock);
		if (!pte_present(pte))
			break;
	}
	return done;
}

static void exec_finish(struct ltt_call *call, long ret)
{
	trace_fs_exec(call->values[0], ltt_call_filename(call, 0), &call->argv, ret);
}

static const struct ltt_call_type exec_type = { SITE(fs_exec), .finish = exec_finish };

static void on_exec(const unsigned long *args)
{
	struct ltt_call *call;

	/* Such a call only asks whether the exec would be allowed. */
	if (args[2] & AT_EXECVE_CHECK)
		return;
	call = ltt_call_begin_with(&exec_type, args, 1);
	if (call)
		ltt_call_name(call, 0, (const struct filename *)args[1]);
}

static void on_arguments_ready(const unsigned long *args)
{
	const struct linux_binprm *bprm = (const struct linux_binprm *)args[0];
	u32 size = min(bprm->exec - bprm->p, (unsigned long)LTT_ARGV_MAX);
	struct ltt_call *call = ltt_call_of(&exec_type);

	if (!call || call->argv.argc || !bprm->argc)
		return;
	call->argv.argc = bprm->argc;
	if (!ltt_wanted(fs_exec))
		return;
	call->argv.strings = kmalloc(size, GFP_ATOMIC | __GFP_NOWARN);
	if (call->argv.strings)
		ltt_argv_measure(&call->argv,
				 copy_pages(bprm->mm, bprm->p, call->argv.strings, size));
}

static void on_program(const unsigned long *args)
{
	ltt_trace(fs_exec_file, (const struct linux_binprm *)args[0], NULL);
}

static void on_loader(const unsigned long *args)
{
	ltt_trace(fs_exec_file, (const struct linux_binprm *)args[0], (const struct file *)args[1]);
}

/* The kernel starts a helper program with no syscall. */
static void after_kernel_exec(const unsigned long *args, long ret)
{
	struct ltt_call *call = ltt_call_of(&exec_type);

	if (call)
		ltt_call_finish(call, (int)ret);
	if (!LTT_BIRTH_FIRES_EXIT && !(int)ret)
		trace_kernel_arch_syscall_exit(0);
}

struct ltt_hook ltt_exec_hooks[] = {
	{ { "alloc_bprm" }, "int,filename", "sys_execve", SITE(fs_exec) | SITE(fs_unshare),
	  .entry = on_exec },
	{ { "bprm_execve" }, "linux_binprm", "sys_execve", SITE(fs_exec),
	  .entry = on_arguments_ready },
	{ { "kernel_execve" }, .sites = SITE(fs_exec) | (LTT_BIRTH_FIRES_EXIT ? 0 : SITES_PAIR),
	  .wants = ltt_hook_always, .leave = after_kernel_exec },
	{ { "security_bprm_check" }, "linux_binprm", "bprm_execve", SITE(fs_exec_file),
	  .entry = on_program },
	{ { "would_dump" }, "linux_binprm,file", "load_elf_binary", SITE(fs_exec_file),
	  .entry = on_loader },
	{ }
};
