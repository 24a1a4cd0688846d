// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "view.h"

/* A directory or a link that we made. A signal handler may walk the list at any time. */
struct made {
	const char *path;
	const struct made *previous;
};

static const struct made *volatile last_made;

void views_remove(void)
{
	for (const struct made *made = last_made; made; made = made->previous)
		if (unlink(made->path))
			rmdir(made->path);
	last_made = NULL;
}

static void remove_and_die(int number)
{
	views_remove();
	signal(number, SIG_DFL);
	raise(number);
}

static void arrange_removal(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };

	atexit(views_remove);
	for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
		if (signal(fatal[i], remove_and_die) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
}

static void remember(const char *path)
{
	struct made *made = g_new(struct made, 1);

	if (!last_made)
		arrange_removal();
	*made = (struct made){ path, last_made };
	__atomic_signal_fence(__ATOMIC_RELEASE);
	last_made = made;
}

const char *view_create(const char *directory, const GPtrArray *names)
{
	g_autofree char *real = realpath(directory, NULL);
	GError *error = NULL;
	char *view;

	if (!real)
		die("cannot read %s: %s", directory, strerror(errno));
	view = g_dir_make_tmp("lttreport-XXXXXX", &error);
	if (!view)
		die("%s; TMPDIR says where temporary files go", error->message);
	remember(view);

	for (unsigned int i = 0; i < names->len; i++) {
		g_autofree char *target = g_build_filename(real, names->pdata[i], NULL);
		char *link = g_build_filename(view, names->pdata[i], NULL);

		remember(link);
		if (symlink(target, link))
			die("cannot create %s: %s", link, strerror(errno));
	}
	return view;
}
