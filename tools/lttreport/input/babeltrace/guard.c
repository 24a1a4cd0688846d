// SPDX-License-Identifier: GPL-2.0
/* libbabeltrace2 2.0 meets some damage with an assertion, or with a wild pointer. */
#include <signal.h>
#include <unistd.h>

#include "guard.h"
#include "view.h"

static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGTRAP };
static struct sigaction before[NSIG];
static const char *volatile suspect;

static void put(const char *text, bool untrusted)
{
	for (; *text; text++)
		if (write(STDERR_FILENO, !untrusted || g_ascii_isprint(*text) ? text : "?", 1) < 0)
			return;
}

static void on_crash(int number)
{
	views_remove();
	if (!suspect) {
		sigaction(number, &before[number], NULL);
		raise(number);
		return;
	}
	put("lttreport: libbabeltrace2 crashed on ", false);
	put(suspect, true);
	put(", which must be damaged\n", false);
	_exit(EXIT_FAILURE);
}

void guard_enter(const char *path)
{
	static const struct sigaction action = { .sa_handler = on_crash };
	static bool installed;

	for (size_t i = 0; i < G_N_ELEMENTS(signals) && !installed; i++)
		sigaction(signals[i], &action, &before[signals[i]]);
	installed = true;
	suspect = path;
}

void guard_leave(void)
{
	suspect = NULL;
}
