// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/sched/mm.h>

#include "build_id.h"
#include "code.h"
#include "compat.h"
#include "schema/values.h"
#include "user.h"

/* A probe cannot allocate memory on PREEMPT_RT. */
struct code_names {
	char full[PATH_MAX], within[PATH_MAX];
};

static struct code_names __percpu *code_names __ro_after_init;

int __init ltt_code_init(void)
{
	code_names = alloc_percpu(struct code_names);
	return code_names ? 0 : -ENOMEM;
}

void ltt_code_exit(void)
{
	free_percpu(code_names);
}

struct ltt_space ltt_space_of(const struct mm_struct *mm)
{
	const u64 layout = ((u64)mm->start_code * GOLDEN_RATIO_64 + mm->end_code) *
			   GOLDEN_RATIO_64 + mm->start_stack;
	/* A size that is just out of date only leaves a reader in doubt. */
	const unsigned long pages = data_race(mm->exec_vm);

	return (struct ltt_space){ hash_64(layout, 32) | 1, pages << (PAGE_SHIFT - 10) };
}

static void name_file(struct ltt_code *code, struct file *file, const char *known)
{
	struct code_names *names = this_cpu_ptr(code_names);
	const struct path *path = file_user_path(file);

	/* During a rename, the functions below take a lock that would sleep there. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT)) {
		snprintf(names->full, PATH_MAX, "%pd", path->dentry);
		code->filename = known ?: names->full;
		return;
	}
	code->filename = d_path(path, names->full, PATH_MAX);
	if (IS_ERR(code->filename))
		code->filename = "";
	code->fs_path = dentry_path_raw(path->dentry, names->within, PATH_MAX);
	if (IS_ERR(code->fs_path) || !strcmp(code->fs_path, code->filename))
		code->fs_path = "";
}

/* @code has its space and its addresses. */
static void visit_file(struct ltt_code *code, struct file *file,
		       const char *known, ltt_code_visit visit, void *data)
{
	const struct inode *inode = file_inode(file);
	const struct timespec64 mtime = inode_get_mtime(inode);

	code->dev = new_encode_dev(file_user_path(file)->dentry->d_sb->s_dev);
	code->size = i_size_read(inode);
	code->mtime = timespec64_to_ns(&mtime);
	code->build_id_size = ltt_build_id(file, code->build_id, LTT_BUILD_ID_MAX);

	guard(preempt)();
	if (current->fs)
		name_file(code, file, known);
	visit(data, code);
}

/* Code in anonymous memory has no name, but the vDSO has one. */
static bool has_code(struct vm_area_struct *vma)
{
	return vma->vm_flags & VM_EXEC && (vma->vm_file || (vma->vm_ops && vma->vm_ops->name));
}

static void visit_vma(struct vm_area_struct *vma, const char *known, ltt_code_visit visit,
		      void *data)
{
	struct ltt_code code = { ltt_space_of(vma->vm_mm), vma->vm_start, vma->vm_end, 0, "", "" };

	if (vma->vm_file) {
		code.offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		visit_file(&code, vma->vm_file, known, visit, data);
		return;
	}
	code.filename = vma->vm_ops->name(vma) ?: "";
	guard(preempt)();
	visit(data, &code);
}

void ltt_code_of_exec(const char *name, ltt_code_visit visit, void *data)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;

	/* The process has only this thread, so hardly anyone else could hold the lock. */
	if (!mmap_read_trylock(mm))
		return;
	for (vma = find_vma(mm, 0); vma; vma = find_vma(mm, vma->vm_end)) {
		const bool is_program = vma->vm_file == rcu_access_pointer(mm->exe_file);

		if (has_code(vma))
			visit_vma(vma, is_program ? name : NULL, visit, data);
	}
	mmap_read_unlock(mm);
}

/*
 * The mapping's file is the better one, since on overlayfs only that has the pages. But
 * another thread may hold the lock, and a probe cannot wait.
 */
static struct file *get_mapped_file(int fd, u64 ino, unsigned long address)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	struct file *file;

	if (mmap_read_trylock(mm)) {
		vma = vma_lookup(mm, address);
		file = vma && vma->vm_file ? get_file(vma->vm_file) : NULL;
		mmap_read_unlock(mm);
		return file;
	}
	file = fget(fd);
	if (!file || ltt_file_ino(file) == ino)
		return file;
	fput(file);
	return NULL;
}

void ltt_code_of_mmap(int fd, const char *name, u64 ino, const struct ltt_mapping *map,
		      unsigned long ret, ltt_code_visit visit, void *data)
{
	struct ltt_code code;
	struct file *file;

	if (likely(!(map->prot & PROT_EXEC)) || map->flags & MAP_ANONYMOUS || IS_ERR_VALUE(ret))
		return;
	file = get_mapped_file(fd, ino, ret);
	if (!file)
		return;
	code = (struct ltt_code){ ltt_space_of(current->mm), ret, ret + PAGE_ALIGN(map->length),
				  map->offset, "", "" };
	visit_file(&code, file, name, visit, data);
	fput(file);
}

bool ltt_code_next(struct task_struct *task, unsigned long *from, ltt_code_visit visit, void *data)
{
	struct mm_struct *mm = get_task_mm(task);
	struct vm_area_struct *vma = NULL;
	char name[256];

	if (!mm)
		return false;
	/* An exec sets end_code when all else is in place. */
	if (mm->end_code && ltt_lock_mappings(mm)) {
		for (vma = find_vma(mm, *from); vma && !has_code(vma); cond_resched())
			vma = find_vma(mm, vma->vm_end);
		if (vma) {
			const char *known = IS_ENABLED(CONFIG_PREEMPT_RT) && vma->vm_file ?
				d_path(file_user_path(vma->vm_file), name, sizeof(name)) : NULL;

			*from = vma->vm_end;
			visit_vma(vma, IS_ERR(known) ? NULL : known, visit, data);
		}
		mmap_read_unlock(mm);
	}
	mmput(mm);
	return vma;
}
