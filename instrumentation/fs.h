/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files. An argument called "path" is a full path, which the helpers in fs/
 * resolve. Any other string is the kernel's copy of a name as it was given.
 *
 * A full path starts at the root of the task that has the event. Unless an
 * fs_place comes just before, that is the host's: the root of process 1.
 */

#define LTT_FS_PLACE(place)						\
	PARAMS(ltt_int(u8, host, (place)->host),			\
	       ltt_int(u32, dev, (place)->dev),				\
	       ltt_text(fs_type, (place)->fs_type, LTT_NAME_SIZE),	\
	       ltt_string(fs_path, (place)->fs_path))

LTT_EVENT(fs_place, LTT_SCOPE_CALL,
	"The next full path is not the host's, or is deleted; fs_path is within its file system",
	TP_PROTO(const struct ltt_place *place),
	TP_ARGS(place),
	LTT_FS_PLACE(place),
	ltt_int(u8, deleted, place->deleted))

LTT_EVENT(fs_resolved, LTT_SCOPE_CALL,
	"Where the next event's name led: to the full path filename, or to name in that directory",
	TP_PROTO(const char *path, const char *name),
	TP_ARGS(path, name),
	ltt_string(filename, path),
	ltt_text(name, name, NAME_MAX + 1))

LTT_EVENT(fs_open, LTT_SCOPE_CALL,
	"A file was opened by name; fd is the result",
	TP_PROTO(int fd, int dirfd, const char *name, const struct open_how *how,
		 u32 dev, u64 ino),
	TP_ARGS(fd, dirfd, name, how, dev, ino),
	ltt_int(s32, fd, fd),
	ltt_string(filename, name),
	ltt_int(s32, dirfd, dirfd),
	ltt_hex(u32, flags, how->flags),
	ltt_oct(u16, mode, how->mode),
	ltt_int(u32, dev, dev),
	ltt_int(u64, ino, ino))

#define LTT_FS_DESCRIPTOR(number, file, path)				\
	PARAMS(ltt_int(s32, fd, number),				\
	       ltt_string(filename, path),				\
	       ltt_hex(u32, flags, (file)->f_flags),			\
	       ltt_oct(u16, mode, file_inode(file)->i_mode),		\
	       ltt_int(u32, dev, ltt_file_dev(file)),			\
	       ltt_int(u64, ino, ltt_file_ino(file)))

LTT_EVENT(fs_fd_install, LTT_SCOPE_CALL,
	"A descriptor appeared, by whatever means; filename is as in /proc/PID/fd",
	TP_PROTO(int fd, const struct file *file, const char *path),
	TP_ARGS(fd, file, path),
	LTT_FS_DESCRIPTOR(fd, file, path))

LTT_EVENT(fs_close, LTT_SCOPE_CALL,
	"A descriptor went, by whatever means (ret is 0), or a close failed",
	TP_PROTO(int fd, int ret),
	TP_ARGS(fd, ret),
	ltt_int(s32, fd, fd),
	ltt_int(s32, ret, ret))

LTT_EVENT(fs_close_range, LTT_SCOPE_CALL,
	"A range of descriptors was closed, or marked close-on-exec",
	TP_PROTO(unsigned int first, unsigned int last, unsigned int flags),
	TP_ARGS(first, last, flags),
	ltt_int(u32, first, first),
	ltt_int(u32, last, last),
	ltt_hex(u32, flags, flags))

LTT_EVENT(fs_unshare, LTT_SCOPE_CALL,
	"The thread took a private copy of its descriptor table or working directory",
	TP_PROTO(bool files, bool cwd),
	TP_ARGS(files, cwd),
	ltt_int(u8, files, files),
	ltt_int(u8, cwd, cwd))

LTT_EVENT(fs_dup, LTT_SCOPE_CALL,
	"A descriptor was duplicated; fd is the result",
	TP_PROTO(int fd, int old_fd),
	TP_ARGS(fd, old_fd),
	ltt_int(s32, fd, fd),
	ltt_int(s32, old_fd, old_fd))

LTT_EVENT(fs_pipe, LTT_SCOPE_CALL,
	"A pipe was made",
	TP_PROTO(const int *fds, int flags, int ret),
	TP_ARGS(fds, flags, ret),
	ltt_int(s32, read_fd, ret ? -1 : fds[0]),
	ltt_int(s32, write_fd, ret ? -1 : fds[1]),
	ltt_hex(u32, flags, flags),
	ltt_int(s32, ret, ret))

/* @start and @end are the position before and after, unless @file is a stream. */
#define LTT_FS_IO(event, description, offset_of)			\
	LTT_EVENT(event, LTT_SCOPE_CALL, description,			\
		TP_PROTO(int fd, const struct file *file, size_t count,	\
			 loff_t start, const loff_t *end, ssize_t ret),	\
		TP_ARGS(fd, file, count, start, end, ret),		\
		ltt_int(s32, fd, fd),					\
		ltt_int(u64, count, count),				\
		ltt_int(s64, offset,					\
			file->f_mode & FMODE_STREAM ? -1 : offset_of),	\
		ltt_int(u32, dev, ltt_file_dev(file)),			\
		ltt_int(u64, ino, ltt_file_ino(file)),			\
		ltt_int(s32, ret, ret))

LTT_FS_IO(fs_read, "Bytes were read: read, pread, readv, preadv", start)
LTT_FS_IO(fs_write, "Bytes were written: write, pwrite, writev, pwritev",
	  ltt_write_offset(file, start, *end, ret))

#define LTT_FS_TRANSFER(event, description)				\
	LTT_EVENT(event, LTT_SCOPE_CALL, description,			\
		TP_PROTO(int in_fd, int out_fd, size_t count, ssize_t ret), \
		TP_ARGS(in_fd, out_fd, count, ret),			\
		ltt_int(s32, in_fd, in_fd),				\
		ltt_int(s32, out_fd, out_fd),				\
		ltt_int(u64, count, count),				\
		ltt_int(s64, ret, ret))

LTT_FS_TRANSFER(fs_sendfile, "Bytes were copied by sendfile or copy_file_range")
LTT_FS_TRANSFER(fs_splice, "Bytes were moved by splice or tee")

#define LTT_FS_URING(event, description)				\
	LTT_EVENT(event, LTT_SCOPE_ABOUT(owner), description,		\
		TP_PROTO(struct task_struct *owner, const char *path,	\
			 u32 dev, u64 ino, int ret),			\
		TP_ARGS(owner, path, dev, ino, ret),			\
		ltt_int(s32, pid, owner->tgid),				\
		ltt_string(filename, path),				\
		ltt_int(u32, dev, dev),					\
		ltt_int(u64, ino, ino),					\
		ltt_int(s32, ret, ret))

LTT_FS_URING(fs_uring_read, "A read or splice that process pid gave to io_uring completed")
LTT_FS_URING(fs_uring_write,
	     "A write, splice or fallocate that process pid gave to io_uring completed")

LTT_EVENT(fs_aio_submit, LTT_SCOPE_CALL,
	"io_submit began a read or a write; id is unique until that completes",
	TP_PROTO(u32 id, int fd, const struct file *file, bool write),
	TP_ARGS(id, fd, file, write),
	ltt_hex(u32, id, id),
	ltt_int(s32, fd, fd),
	ltt_int(u8, write, write),
	ltt_int(u32, dev, ltt_file_dev(file)),
	ltt_int(u64, ino, ltt_file_ino(file)))

LTT_EVENT(fs_aio_complete, LTT_SCOPE_ALL,
	"A read or a write of io_submit completed",
	TP_PROTO(u32 id, int ret),
	TP_ARGS(id, ret),
	ltt_hex(u32, id, id),
	ltt_int(s32, ret, ret))

LTT_EVENT(fs_lookup, LTT_SCOPE_CALL,
	"A name was looked up for a call that has no event with the name as given",
	TP_PROTO(int dirfd, const char *name, int ret),
	TP_ARGS(dirfd, name, ret),
	ltt_int(s32, dirfd, dirfd),
	ltt_string(filename, name),
	ltt_int(s32, ret, ret))

LTT_EVENT(fs_stat, LTT_SCOPE_CALL,
	"A file's status was read; with an empty filename, that of dirfd itself",
	TP_PROTO(int dirfd, const char *name, int flags,
		 const struct kstat *stat, int ret),
	TP_ARGS(dirfd, name, flags, stat, ret),
	ltt_int(s32, dirfd, dirfd),
	ltt_string(filename, name),
	ltt_hex(u32, flags, flags),
	ltt_oct(u16, mode, ret ? 0 : stat->mode),
	ltt_int(s64, size, ret ? 0 : stat->size),
	ltt_int(u32, dev, ret ? 0 : new_encode_dev(stat->dev)),
	ltt_int(u64, ino, ret ? 0 : stat->ino),
	ltt_int(s32, ret, ret))

LTT_EVENT(fs_access, LTT_SCOPE_CALL,
	"Permission to use a file was checked",
	TP_PROTO(int dirfd, const char *name, int mode, int flags, int ret),
	TP_ARGS(dirfd, name, mode, flags, ret),
	ltt_int(s32, dirfd, dirfd),
	ltt_string(filename, name),
	ltt_oct(u16, mode, mode),
	ltt_hex(u32, flags, flags),
	ltt_int(s32, ret, ret))

#define LTT_FS_REMOVE(event, description)				\
	LTT_EVENT(event, LTT_SCOPE_CALL, description,			\
		TP_PROTO(int dirfd, const char *name, int ret),		\
		TP_ARGS(dirfd, name, ret),				\
		ltt_int(s32, dirfd, dirfd),				\
		ltt_string(filename, name),				\
		ltt_int(s32, ret, ret))

LTT_FS_REMOVE(fs_unlink, "A name was removed")
LTT_FS_REMOVE(fs_rmdir, "A directory was removed")

LTT_EVENT(fs_mkdir, LTT_SCOPE_CALL,
	"A directory was made",
	TP_PROTO(int dirfd, const char *name, umode_t mode, int ret),
	TP_ARGS(dirfd, name, mode, ret),
	ltt_int(s32, dirfd, dirfd),
	ltt_string(filename, name),
	ltt_oct(u16, mode, mode),
	ltt_int(s32, ret, ret))

#define LTT_FS_TWO_NAMES(event, description)				\
	LTT_EVENT(event, LTT_SCOPE_CALL, description,			\
		TP_PROTO(int old_dirfd, const char *from,		\
			 int new_dirfd, const char *to,			\
			 unsigned int flags, int ret),			\
		TP_ARGS(old_dirfd, from, new_dirfd, to, flags, ret),	\
		ltt_int(s32, old_dirfd, old_dirfd),			\
		ltt_string(old_name, from),				\
		ltt_int(s32, new_dirfd, new_dirfd),			\
		ltt_string(new_name, to),				\
		ltt_hex(u32, flags, flags),				\
		ltt_int(s32, ret, ret))

LTT_FS_TWO_NAMES(fs_rename, "A file was renamed")
LTT_FS_TWO_NAMES(fs_link, "A hard link was made")

LTT_EVENT(fs_symlink, LTT_SCOPE_CALL,
	"A symbolic link was made",
	TP_PROTO(const char *target, int dirfd, const char *name, int ret),
	TP_ARGS(target, dirfd, name, ret),
	ltt_string(target, target),
	ltt_int(s32, dirfd, dirfd),
	ltt_string(filename, name),
	ltt_int(s32, ret, ret))

LTT_EVENT(fs_chmod, LTT_SCOPE_CALL,
	"A file's mode was changed; filename is its full path",
	TP_PROTO(const char *path, umode_t mode, int ret),
	TP_ARGS(path, mode, ret),
	ltt_string(filename, path),
	ltt_oct(u16, mode, mode),
	ltt_int(s32, ret, ret))

LTT_EVENT(fs_chown, LTT_SCOPE_CALL,
	"A file's owner or group was changed; filename is its full path",
	TP_PROTO(const char *path, uid_t owner, gid_t group, int ret),
	TP_ARGS(path, owner, group, ret),
	ltt_string(filename, path),
	ltt_int(u32, owner, owner),
	ltt_int(u32, group, group),
	ltt_int(s32, ret, ret))

LTT_EVENT(fs_truncate, LTT_SCOPE_CALL,
	"A file's size was set; filename is its full path",
	TP_PROTO(const char *path, loff_t length, int ret),
	TP_ARGS(path, length, ret),
	ltt_string(filename, path),
	ltt_int(s64, length, length),
	ltt_int(s32, ret, ret))

LTT_EVENT(fs_chdir, LTT_SCOPE_CALL,
	"The working directory was changed; filename is its full path",
	TP_PROTO(const char *path, int ret),
	TP_ARGS(path, ret),
	ltt_string(filename, path),
	ltt_int(s32, ret, ret))

LTT_EVENT(fs_exec, LTT_SCOPE_CALL,
	"A program was executed; argv is the caller's, before any #! line is read",
	TP_PROTO(int dirfd, const char *name, const struct ltt_argv *args, int ret),
	TP_ARGS(dirfd, name, args, ret),
	ltt_int(s32, dirfd, dirfd),
	ltt_string(filename, name),
	ltt_int(s32, ret, ret),
	ltt_int(u32, argc, args->argc),
	ltt_argv(argv, args))

LTT_EVENT(fs_exec_file, LTT_SCOPE_CALL,
	"An exec opened a script, a program or the program's loader; filename is its full path",
	TP_PROTO(const struct file *file, const char *path, bool loader),
	TP_ARGS(file, path, loader),
	ltt_string(filename, path),
	ltt_int(u8, loader, loader),
	ltt_int(u32, dev, ltt_file_dev(file)),
	ltt_int(u64, ino, ltt_file_ino(file)))

LTT_EVENT(fs_mount, LTT_SCOPE_CALL,
	"The source and the type that were given to mount(); the fs_lookup before has the target",
	TP_PROTO(const char *source, const char *type),
	TP_ARGS(source, type),
	ltt_string(source, source),
	ltt_text(fs_type, type, LTT_NAME_SIZE))

#define LTT_FS_MOUNTED(mount)						\
	PARAMS(ltt_int(s32, id, (mount)->id),				\
	       ltt_string(filename, (mount)->point),			\
	       ltt_text(source, (mount)->source, NAME_MAX + 1),		\
	       LTT_FS_PLACE(&(mount)->root))

LTT_EVENT(fs_attach, LTT_SCOPE_ALL,
	"The directory fs_path of a file system was mounted, or its mount moved, at filename",
	TP_PROTO(const struct ltt_mount *mount),
	TP_ARGS(mount),
	LTT_FS_MOUNTED(mount))

LTT_EVENT(fs_detach, LTT_SCOPE_ALL,
	"A mount was taken away, with those below it",
	TP_PROTO(int id),
	TP_ARGS(id),
	ltt_int(s32, id, id))
