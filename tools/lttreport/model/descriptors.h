/* SPDX-License-Identifier: GPL-2.0 */
/* Descriptor tables and working directories, if the model tracks files. */
#ifndef LTTREPORT_DESCRIPTORS_H
#define LTTREPORT_DESCRIPTORS_H

#include "file.h"
#include "model.h"

/* The same on every architecture. */
#define FD_CWD		(-100)
/* ltt's number for a file that io_uring holds without a descriptor. */
#define FD_DIRECT	G_MAXINT

/* These give NULL unless the answer is certain. */
struct file *fd_file(const struct thread *thread, int fd);
/* For an event with dev and ino, which can settle a doubt. */
struct file *fd_file_of(struct model *model, struct thread *thread, int fd,
			const struct event *event);
/* A descriptor of this socket, which is likely to be @guess; or -1. */
int fd_of_socket(const struct thread *thread, u64 ino, int guess);
/* The full path of @name; it stays relative if its directory is not known. */
void fd_resolve(GString *out, const struct thread *thread, int dirfd, const char *name);
/* The address in a socket's event, such as "[::1]:80". */
void socket_address(GString *out, const struct event *event);

/* The rest is for the model itself. */
void descriptors_join(struct model *model, struct thread *thread);
void descriptors_inherit(struct model *model, struct thread *child, struct thread *parent,
			 u64 clone_flags);
void descriptors_release(struct model *model, struct thread *thread);
void descriptors_doubt(struct thread *thread);
void descriptors_event(struct model *model, struct thread *thread, const struct event *event);
/* The thread of a descriptor or a working directory in the dump, or NULL. */
struct thread *descriptors_owner(const struct model *model, const struct event *event);
void descriptors_dumped(struct model *model, struct thread *thread, const struct event *event);

/* With FD_CWD, these are about the working directory. fd_bind() takes over @file. */
void fd_bind(struct model *model, struct thread *thread, int fd, struct file *file);
u64 fd_bound_at(const struct thread *thread, int fd);
struct file *file_of_event(struct model *model, const struct event *event);

#endif /* LTTREPORT_DESCRIPTORS_H */
