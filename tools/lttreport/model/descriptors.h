/* SPDX-License-Identifier: GPL-2.0 */
/* Descriptor tables and working directories, if the model tracks files. */
#ifndef LTTREPORT_DESCRIPTORS_H
#define LTTREPORT_DESCRIPTORS_H

#include "file.h"
#include "model.h"

/* In a descriptor's flags. */
#define ACCESS_MODE	3
#define READ_ONLY	0
#define WRITE_ONLY	1

/* The same on every architecture. */
#define FD_CWD		(-100)
/* Ours for the root directory, which has a file only if it is not the host's. */
#define FD_ROOT		G_MININT
/* ltt's number for a file that io_uring holds without a descriptor. */
#define FD_DIRECT	G_MAXINT

/* These give NULL unless the answer is certain. */
struct file *fd_file(const struct thread *thread, int fd);
/* For an event with dev and ino, which can settle a doubt. */
struct file *fd_file_of(struct model *model, struct thread *thread, int fd,
			const struct event *event);
/* The descriptors that were last seen open, as ints in ascending order. The caller frees it. */
GArray *fd_list(const struct thread *thread);
/* A descriptor of this socket, which is likely to be @guess; or -1. */
int fd_of_socket(struct model *model, const struct thread *thread, u64 ino, int guess);
/* Whether another thread may use the descriptors of @thread. */
bool descriptors_are_shared(const struct thread *thread);
/* The flags with which @fd was opened, or -1. */
s64 fd_flags(const struct thread *thread, int fd);
/*
 * @name joined to its directory; it stays relative if that is not known. Under
 * another root than the host's, it is "<root ROOT>/NAME" or "<from DIRECTORY>/NAME".
 */
void fd_resolve(GString *out, const struct thread *thread, int dirfd, const char *name);
/* The same for the name in an event's @field, unless the kernel has said where it led. */
void fd_resolve_event(GString *out, const struct model *model, const struct thread *thread,
		      const struct event *event, enum field field);

/* The rest is for the model itself. */
void descriptors_join(struct model *model, struct thread *thread);
void descriptors_inherit(struct model *model, struct thread *child, struct thread *parent,
			 u64 clone_flags);
void descriptors_release(struct model *model, struct thread *thread);
void descriptors_doubt(struct thread *thread);
/* The same for all threads that are not on a CPU. */
void descriptors_doubt_unseen(struct model *model);
void descriptors_event(struct model *model, struct thread *thread, const struct event *event);
/* The thread of a descriptor or a working directory in the dump, or NULL. */
struct thread *descriptors_owner(const struct model *model, const struct event *event);
void descriptors_dumped(struct model *model, struct thread *thread, const struct event *event);

/* These also take FD_CWD and FD_ROOT. fd_bind() takes over @file. */
void fd_bind(struct model *model, struct thread *thread, int fd, struct file *file, s64 flags);
u64 fd_bound_at(const struct thread *thread, int fd);
/* The descriptor that an event of the dump is about. */
int fd_of_event(const struct event *event);
struct file *file_of_event(struct model *model, const struct thread *thread,
			   const struct event *event);

#endif /* LTTREPORT_DESCRIPTORS_H */
