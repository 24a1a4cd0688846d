/* SPDX-License-Identifier: GPL-2.0 */
/* A process's executable mappings, with what it takes to find and check their files later. */
#ifndef _LTT_PEEK_CODE_H
#define _LTT_PEEK_CODE_H

#include <linux/types.h>

struct ltt_mapping;
struct mm_struct;
struct task_struct;

#define LTT_BUILD_ID_MAX	32

/* By these, a reader checks that a gap or a filter has not hidden a change of mappings. */
struct ltt_space {
	u32 image;		/* changes at exec, and not at fork; never 0 */
	u32 code_kib;		/* in all executable mappings */
};

struct ltt_code {
	struct ltt_space space;
	unsigned long start, end;
	u64 offset;
	const char *filename, *fs_path;
	u32 dev;
	s64 size, mtime;
	u8 build_id[LTT_BUILD_ID_MAX];
	u16 build_id_size;
};

#define LTT_SPACE(space)						\
	PARAMS(ltt_hex(u32, image, (space).image), ltt_int(u32, code_kib, (space).code_kib))

#define LTT_CODE(task, code)						\
	PARAMS(ltt_int(s32, pid, (task)->tgid),				\
	       LTT_SPACE((code)->space),				\
	       ltt_hex(u64, address, (code)->start),			\
	       ltt_int(u64, length, (code)->end - (code)->start),	\
	       ltt_int(u64, offset, (code)->offset),			\
	       ltt_string(filename, (code)->filename),			\
	       ltt_int(u32, dev, (code)->dev),				\
	       ltt_string(fs_path, (code)->fs_path),			\
	       ltt_int(s64, size, (code)->size),			\
	       ltt_int(s64, mtime, (code)->mtime),			\
	       ltt_array(u8, build_id, (code)->build_id, (code)->build_id_size, LTT_BUILD_ID_MAX))

/* It is called with preemption off. */
typedef void (*ltt_code_visit)(void *data, const struct ltt_code *code);

int ltt_code_init(void);
void ltt_code_exit(void);

/* In any context. */
struct ltt_space ltt_space_of(const struct mm_struct *mm);

/* For probes. @name is that of the program, or of the file that has been mapped. */
void ltt_code_of_exec(const char *name, ltt_code_visit visit, void *data);
void ltt_code_of_mmap(int fd, const char *name, u64 ino, const struct ltt_mapping *map,
		      unsigned long ret, ltt_code_visit visit, void *data);

/* Visits the first one after *@from, and moves that on. False if there is none. It sleeps. */
bool ltt_code_next(struct task_struct *task, unsigned long *from, ltt_code_visit visit,
		   void *data);

#endif /* _LTT_PEEK_CODE_H */
