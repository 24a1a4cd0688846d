// SPDX-License-Identifier: GPL-2.0
/* Messages, and the show of progress that they interrupt. */
#include <stdlib.h>
#include <unistd.h>

#include "output/text.h"
#include "util.h"

#define PROGRESS_DELAY_US	(500 * 1000)
#define PROGRESS_PERIOD_US	(100 * 1000)

const char *program_name = "lttreport";
static bool progress_visible;
static s64 progress_due;

static G_GNUC_PRINTF(2, 0) void message(FILE *file, const char *format, va_list args)
{
	char *raw = g_strdup_vprintf(format, args);
	GString *line = g_string_new(NULL);

	progress_clear();
	if (file == stderr)
		g_string_printf(line, "%s: ", program_name);
	text_escape(line, raw);
	fprintf(file, "%s\n", line->str);
	g_string_free(line, true);
	g_free(raw);
}

void say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(stdout, format, args);
	va_end(args);
}

void warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(stderr, format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(stderr, format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

void die_usage(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(stderr, format, args);
	va_end(args);
	fprintf(stderr, "Try '%s --help'.\n", program_name);
	exit(EXIT_USAGE);
}

/* Only on a terminal, and only once the run has proved to be long. */
void progress_show(u64 done, u64 total)
{
	s64 now = g_get_monotonic_time();

	if (!progress_due)
		progress_due = isatty(STDERR_FILENO) ? now + PROGRESS_DELAY_US : G_MAXINT64;
	if (now < progress_due || !total)
		return;
	progress_due = now + PROGRESS_PERIOD_US;
	progress_visible = true;
	fprintf(stderr, "\rlttreport: reading, %3.0f%%",
		100.0 * MIN(done, total) / total);
}

void progress_disable(void)
{
	progress_due = G_MAXINT64;
}

void progress_clear(void)
{
	if (progress_visible)
		fputs("\r\033[K", stderr);
	progress_visible = false;
}
