// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dir.h"
#include "lib/names.h"
#include "lib/packet.h"
#include "trim.h"

off_t trim_stream(int fd, bool killed)
{
	struct ltt_packet packet;
	struct stat file;
	off_t size = 0;

	if (fstat(fd, &file))
		return -1;
	while (file.st_size - size >= (off_t)sizeof(packet)) {
		if (read_at(fd, &packet, sizeof(packet), size))
			return -1;
		if (!packet_is_sound(&packet)) {
			/* Over 9p, a killed write can leave its end where its start should be. */
			if (killed)
				break;
			errno = EBADMSG;
			return -1;
		}
		if ((off_t)packet_bytes(&packet) > file.st_size - size)
			break;
		size += packet_bytes(&packet);
	}
	return size < file.st_size && ftruncate(fd, size) ? -1 : size;
}

static void trim_if_stream(int dir_fd, const char *name)
{
	struct stream_name stream;
	struct stat file;
	int fd;

	/* Only lttreport reads a compressed stream, and a torn end does not trouble it. */
	if (!name_parse_stream(name, &stream) || stream.compressed)
		return;

	/* The directory's owner may have put anything under that name. */
	fd = openat(dir_fd, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd >= 0 && !fstat(fd, &file) && S_ISREG(file.st_mode) && file.st_nlink == 1)
		trim_stream(fd, true);
	close_fd(&fd);
}

static void trim_directory(int parent, const char *dir_name, bool descend)
{
	DIR *list = dir_list(parent, dir_name);
	const int fd = list ? dirfd(list) : -1;
	bool is_trace;

	if (fd < 0)
		return;
	is_trace = !faccessat(fd, NAME_METADATA, F_OK, 0);
	for (const char *name = dir_next(list); name; name = dir_next(list)) {
		if (is_trace)
			trim_if_stream(fd, name);
		if (descend && name_is_subtrace(name))
			trim_directory(fd, name, false);
	}
	closedir(list);
}

void trim_traces(int dir_fd)
{
	trim_directory(dir_fd, ".", true);
}
