// SPDX-License-Identifier: GPL-2.0
/* ltt trace: the log, as it happens. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "carriers.h"
#include "disk.h"
#include "habits.h"
#include "lib/owner.h"
#include "lib/values.h"
#include "report/line.h"
#include "report/report.h"
#include "report/selection.h"
#include "session.h"
#include "subjects.h"
#include "trace.h"

/* A call that has slept this long gets a line while it waits. */
#define WAITING_NS	(150 * NSEC_PER_MSEC)
#define BUFFER_SIZE	(1 << 17)

struct watch {
	struct habits habits;
	struct tap *tap;
	struct subjects *subjects;
	struct carriers *carriers;	/* NULL if the output cannot cause a line */
	struct entries *entries;
	struct syscalls *counts;	/* NULL without -c */
	struct printer printer;
	const char *output_name;
	bool has_written;		/* since the last pause */
};

/* A file that exists keeps its owner. */
static int open_file(const char *path, bool append)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (append ? O_APPEND : O_TRUNC);
	const struct owner owner = owner_of_sudo();
	const int fd = open(path, flags | O_EXCL, 0600);

	if (fd < 0)
		return open(path, flags, 0600);
	return owner_give(&owner, fd) ?: fd;
}

static FILE *open_output(const struct habits *habits)
{
	const char *path = habits->options.output;
	static char buffer[BUFFER_SIZE];
	FILE *file = NULL;
	int fd;

	if (path && !value_is_stdout(path))
		fd = open_file(path, habits->append);
	else
		fd = fcntl(!path && habits->command ? STDERR_FILENO : STDOUT_FILENO,
			   F_DUPFD_CLOEXEC, 0);
	if (fd >= 0)
		file = fdopen(fd, "w");
	if (!file)
		die("cannot write %s: %s", path ?: "the output", strerror(errno));
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	return file;
}

static void flush(const struct watch *watch)
{
	if (fflush(watch->printer.file))
		die("cannot write %s: %s", watch->output_name, strerror(errno));
}

static bool is_hidden(const struct watch *watch, const struct host *host,
		      const struct thread *thread)
{
	const GArray *hidden = watch->habits.hidden;

	if (thread_pid(thread) == host->trace->consumer_pid)
		return true;
	for (unsigned int i = 0; i < hidden->len; i++)
		if (g_array_index(hidden, int, i) == thread_pid(thread))
			return true;
	return watch->carriers && carriers_hide(watch->carriers, thread_pid(thread), thread->comm);
}

static void take(void *data, const struct host *host, const struct line *line)
{
	struct watch *watch = data;

	if (!selection_takes(host, line) || (line->thread && is_hidden(watch, host, line->thread)))
		return;
	if (watch->counts && line->call && !line_is_waiting(line))
		syscalls_count(watch->counts, line->thread, line->call);
	if (!watch->habits.lines)
		return;
	line_write(&watch->printer, host, line);
	watch->has_written = true;
	/* Before the buffer fills in the middle of a line, where CMD's output could land. */
	if (__fpending(watch->printer.file) > BUFFER_SIZE / 2)
		flush(watch);
}

static void on_pause(void *data)
{
	struct watch *watch = data;
	struct pollfd output = { .fd = fileno(watch->printer.file) };

	entries_announce_waiting(watch->entries, MAX(WAITING_NS, watch->habits.options.slower));
	flush(watch);
	/* The reader of a pipe has gone, and we might never write again to find out. */
	if (poll(&output, 1, 0) > 0 && (output.revents & POLLERR))
		raise(SIGPIPE);
	if (watch->carriers && watch->has_written)
		carriers_refresh(watch->carriers);
	watch->has_written = false;
	subjects_check(watch->subjects);
}

static void print_counts(const struct watch *watch, const struct fleet *fleet)
{
	struct output *out = watch->printer.json ?:
			     output_open(watch->printer.file, OUTPUT_TEXT, fleet->extent.begin, 0);
	g_autoptr(GPtrArray) parts = g_ptr_array_new();

	g_ptr_array_add(parts, watch->counts);
	if (watch->printer.json)
		fleet_put_summary(fleet, out);
	syscalls_report.print(fleet, parts, out);
	output_end_line(out);
	output_close(out);
}

static void prepare_output(struct watch *watch)
{
	const struct habits *habits = &watch->habits;
	struct printer *printer = &watch->printer;

	*printer = (struct printer){
		.file = open_output(habits),
		.options = &habits->options,
		.text = g_string_new(NULL),
	};
	if (habits->options.given & OPT_JSON)
		printer->json = output_open(printer->file, OUTPUT_JSON_LINES, 0, 0);
	watch->output_name = habits->options.output ?: "the output";
}

int trace_main(int argc, char **argv)
{
	static struct watch watch;
	const struct habits *habits = &watch.habits;
	unsigned int announced;
	struct fleet *fleet;
	struct host *host;

	habits_parse(&watch.habits, argc, argv);
	watch.tap = session_get(habits->request, argv);
	prepare_output(&watch);
	watch.subjects = subjects_prepare(habits, watch.tap);
	if (habits->lines && (!habits->command || habits->all || habits->attached->len))
		watch.carriers = carriers_new(fileno(watch.printer.file));

	fleet = session_start(watch.tap, &habits->options);
	host = fleet->hosts;
	selection_check(fleet);
	host_require(host, "trace", entries_check(host));
	watch.entries = entries_watch(host, habits->options.given & OPT_RAW ? DETAIL_RAW :
				      DETAIL_FULL, take, &watch);
	watch.counts = habits->summary ? syscalls_new(host) : NULL;
	fleet_warn(fleet, 0);
	announced = fleet->notes->len;
	if (watch.carriers)
		carriers_refresh(watch.carriers);

	tap_on_pause(watch.tap, on_pause, &watch);
	subjects_release(watch.subjects, host->model);
	fleet_read(fleet);
	if (watch.counts)
		print_counts(&watch, fleet);
	file_close(watch.printer.file, watch.output_name);
	fleet_warn(fleet, announced);
	return subjects_finish(watch.subjects);
}
