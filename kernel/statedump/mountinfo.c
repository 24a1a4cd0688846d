// SPDX-License-Identifier: GPL-2.0
/* The lock that guards the list of mounts is private, so this reads /proc/1/mountinfo. */
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/pid_namespace.h>
#include <linux/sizes.h>
#include <linux/string_helpers.h>

#include "mountinfo.h"
#include "schema/values.h"

/* Two paths and a source, with each byte escaped. The options of a longer line are cut. */
#define LINE_MAX_SIZE	SZ_64K

static const char *next_word(char **line)
{
	char *word = strsep(line, " ");

	if (!word)
		return "";
	string_unescape_inplace(word, UNESCAPE_OCTAL);
	return word;
}

/* "ID PARENT MAJOR:MINOR ROOT POINT OPTION... - TYPE SOURCE OPTIONS" */
static bool parse_mount(char *line, struct ltt_mount *mount, int *parent_id)
{
	unsigned int major, minor;
	int length = 0;

	if (sscanf(line, "%d %d %u:%u %n", &mount->id, parent_id, &major, &minor, &length) != 4)
		return false;
	line += length;
	mount->root.host = true;
	mount->root.dev = new_encode_dev(MKDEV(major, minor));
	mount->root.fs_path = next_word(&line);
	mount->point = next_word(&line);
	line = line ? strstr(line, " - ") : NULL;
	if (!line)
		return false;
	line += strlen(" - ");
	mount->root.fs_type = next_word(&line);
	mount->source = next_word(&line);
	return strlen(mount->root.fs_path) < PATH_MAX && strlen(mount->point) < PATH_MAX;
}

static int visit_lines(struct file *file, char *text,
		       int (*visit)(void *, const struct ltt_mount *, int), void *data)
{
	bool in_long_line = false;
	struct ltt_mount mount;
	int parent_id, err = 0;
	char *line, *end;
	size_t size = 0;
	loff_t pos = 0;
	ssize_t got;

	while (!err && (got = kernel_read(file, text + size, LINE_MAX_SIZE - size, &pos)) > 0) {
		size += got;
		text[size] = '\0';
		for (line = text; !err && line < text + size; line = end + 1) {
			end = strchrnul(line, '\n');
			if (!*end && (line != text || size < LINE_MAX_SIZE))
				break;
			const bool skip = in_long_line;

			in_long_line = !*end;
			*end = '\0';
			if (!skip && parse_mount(line, &mount, &parent_id))
				err = visit(data, &mount, parent_id);
		}
		size -= min_t(size_t, line - text, size);
		memmove(text, line, size);
	}
	return err ?: min_t(ssize_t, got, 0);
}

int ltt_host_mounts(int (*visit)(void *data, const struct ltt_mount *mount, int parent_id),
		    void *data)
{
	struct file *file;
	char *text;
	int err = 0;

	if (task_active_pid_ns(current) != &init_pid_ns)
		return 0;
	file = filp_open("/proc/1/mountinfo", O_RDONLY | O_NONBLOCK, 0);
	if (IS_ERR(file))
		return PTR_ERR(file) == -ENOMEM ? -ENOMEM : 0;
	if (file_inode(file)->i_sb->s_magic == PROC_SUPER_MAGIC) {
		text = kvmalloc(LINE_MAX_SIZE + 1, GFP_KERNEL);
		err = text ? visit_lines(file, text, visit, data) : -ENOMEM;
		kvfree(text);
	}
	filp_close(file, NULL);
	return err;
}
