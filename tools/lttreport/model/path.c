// SPDX-License-Identifier: GPL-2.0
/* Joins and compares paths. */
#include "path.h"

const char *path_start(const char *path)
{
	const char *slash = strchr(path, '/');

	if (*path == '/')
		return path;
	return *path == '<' && slash && slash[-1] == '>' && memchr(path, ':', slash - path) ?
	       slash : NULL;
}

static size_t length_without_slash(const char *path)
{
	size_t length = strlen(path);

	return length - (length && path[length - 1] == '/');
}

const char *path_below(const char *path, const char *top)
{
	size_t length = length_without_slash(top);

	if (!*top || strncmp(path, top, length) || (path[length] && path[length] != '/'))
		return NULL;
	return strcmp(path + length, "/") ? path + length : "";
}

char *path_moved(const char *path, const char *from, const char *to)
{
	const char *rest = path_below(path, from);
	size_t length;
	char *moved;

	if (!rest)
		return NULL;
	length = *rest ? length_without_slash(to) : strlen(to);
	moved = g_malloc(length + strlen(rest) + 1);
	memcpy(mempcpy(moved, to, length), rest, strlen(rest) + 1);
	return moved;
}

/*
 * "link/../x" is not "x", so ".." is taken back only out of @base, in which
 * the kernel has resolved every link.
 */
void path_join(GString *out, const char *base, const char *name)
{
	bool resolved = true;
	size_t length, top;

	if (*name == '/')
		base = "/";
	else if (base && !path_start(base))
		base = NULL;
	top = base ? (size_t)(path_start(base) - base) : 0;
	text_clear(out);
	if (base)
		text_add_len(out, base, length_without_slash(base));

	for (; *name; name += length + !!name[length]) {
		length = strchrnul(name, '/') - name;
		if (!length || (length == 1 && *name == '.'))
			continue;
		/* Above the top of a file system lies one that we cannot name. */
		if (base && resolved && length == 2 && !strncmp(name, "..", 2) &&
		    (out->len > top || !top)) {
			if (out->len)
				g_string_truncate(out, strrchr(out->str, '/') - out->str);
			continue;
		}
		resolved = false;
		if (base || out->len)
			g_string_append_c(out, '/');
		text_add_len(out, name, length);
	}
	if (out->len == top)
		g_string_append(out, base ? "/" : ".");
}
