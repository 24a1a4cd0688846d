// SPDX-License-Identifier: GPL-2.0
/* A semantic event in place of the arguments of a call whose registers are not known. */
#include "argument.h"
#include "describe.h"
#include "model/descriptors.h"
#include "model/names.h"
#include "output/fields.h"
#include "output/text.h"

enum form {
	END,
	INT,
	OCTAL,
	HEX,
	ID,		/* a uid or a gid, where -1 means "as it is" */
	LABEL,
	STRING,
	FLAGS,		/* extra: the set */
	SOME_FLAGS,	/* the same, left out if 0 */
	PATH,		/* extra: the field with its directory's descriptor */
	FULL_PATH,
	FD,
	FD_INODE,	/* the event has its dev and ino too */
	FD_NAMED,	/* the event has its path too */
	SOCKET,		/* by its inode number */
	ADDRESS,
	OFFSET,
	OPEN_MODE,
	STATUS,
	STAT_FLAGS,
	RECV_FLAGS,
	ARGV,
	SIGNAL,
	REGISTERS,
	SOME_REGISTERS,
};

struct piece {
	enum form form;
	enum field field;
	int extra;
};

#define MAX_ARGUMENTS	6
#define NAME		{ PATH, F_filename, F_dirfd }
#define OLD_AND_NEW	{ PATH, F_old_name, F_old_dirfd }, { PATH, F_new_name, F_new_dirfd }
#define BYTES		{ FD_INODE, F_fd }, { INT, F_count }, { OFFSET, F_offset }
#define TRANSFER	{ FD, F_in_fd }, { FD, F_out_fd }, { INT, F_count }
#define NEW_SOCKET	{ LABEL, F_family }, { FLAGS, F_type, FLAGS_SOCKET }, { INT, F_protocol }

/* An argument's tail is zero where it has no use for it. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static const struct {
	enum rank rank;
	struct piece arguments[MAX_ARGUMENTS];
} layouts[NR_EVENT_TYPES] = {
	[EV_syscall_args] = { RANK_REGISTERS, { { REGISTERS } } },
	[EV_syscall_registers] = { RANK_REGISTERS, { { SOME_REGISTERS } } },
	[EV_fs_open] = { RANK_MAIN, { NAME, { FLAGS, F_flags, FLAGS_OPEN }, { OPEN_MODE } } },
	[EV_fs_close] = { RANK_INCIDENTAL, { { FD, F_fd } } },
	[EV_fs_close_range] = { RANK_MAIN, { { INT, F_first }, { INT, F_last },
					     { FLAGS, F_flags, FLAGS_CLOSE_RANGE } } },
	[EV_fs_dup] = { RANK_MAIN, { { FD, F_old_fd } } },
	[EV_fs_pipe] = { RANK_MAIN, { { FD, F_read_fd }, { FD, F_write_fd },
				      { SOME_FLAGS, F_flags, FLAGS_PIPE } } },
	[EV_fs_read] = { RANK_MAIN, { BYTES } },
	[EV_fs_write] = { RANK_MAIN, { BYTES } },
	[EV_fs_sendfile] = { RANK_MAIN, { TRANSFER } },
	[EV_fs_splice] = { RANK_MAIN, { TRANSFER } },
	[EV_fs_uring_read] = { RANK_INCIDENTAL, { { FULL_PATH } } },
	[EV_fs_uring_write] = { RANK_INCIDENTAL, { { FULL_PATH } } },
	[EV_fs_lookup] = { RANK_INCIDENTAL, { NAME } },
	[EV_fs_stat] = { RANK_MAIN, { NAME, { STATUS }, { STAT_FLAGS, F_flags } } },
	[EV_fs_access] = { RANK_MAIN, { NAME, { FLAGS, F_mode, FLAGS_ACCESS },
					{ SOME_FLAGS, F_flags, FLAGS_AT } } },
	[EV_fs_unlink] = { RANK_MAIN, { NAME } },
	[EV_fs_rmdir] = { RANK_MAIN, { NAME } },
	[EV_fs_mkdir] = { RANK_MAIN, { NAME, { OCTAL, F_mode } } },
	[EV_fs_rename] = { RANK_MAIN, { OLD_AND_NEW, { SOME_FLAGS, F_flags, FLAGS_RENAME } } },
	[EV_fs_link] = { RANK_MAIN, { OLD_AND_NEW, { SOME_FLAGS, F_flags, FLAGS_AT } } },
	[EV_fs_symlink] = { RANK_MAIN, { { STRING, F_target }, NAME } },
	[EV_fs_chmod] = { RANK_MAIN, { { FULL_PATH }, { OCTAL, F_mode } } },
	[EV_fs_chown] = { RANK_MAIN, { { FULL_PATH }, { ID, F_owner }, { ID, F_group } } },
	[EV_fs_truncate] = { RANK_MAIN, { { FULL_PATH }, { INT, F_length } } },
	[EV_fs_chdir] = { RANK_MAIN, { { FULL_PATH } } },
	[EV_fs_exec] = { RANK_MAIN, { NAME, { ARGV } } },
	[EV_mm_mmap] = { RANK_INCIDENTAL, { { INT, F_length }, { FLAGS, F_prot, FLAGS_PROT },
					    { FLAGS, F_flags, FLAGS_MAP }, { FD_NAMED, F_fd },
					    { HEX, F_offset } } },
	[EV_net_socket] = { RANK_MAIN, { NEW_SOCKET } },
	[EV_net_socketpair] = { RANK_MAIN, { NEW_SOCKET, { FD, F_fd0 }, { FD, F_fd1 } } },
	[EV_net_bind] = { RANK_MAIN, { { FD, F_fd }, { ADDRESS } } },
	[EV_net_connect] = { RANK_MAIN, { { FD, F_fd }, { ADDRESS } } },
	[EV_net_listen] = { RANK_MAIN, { { FD, F_fd }, { INT, F_backlog } } },
	[EV_net_accept] = { RANK_MAIN, { { SOCKET, F_listen_ino }, { ADDRESS } } },
	[EV_net_send] = { RANK_INCIDENTAL, { { SOCKET, F_ino } } },
	[EV_net_recv] = { RANK_INCIDENTAL, { { SOCKET, F_ino }, { RECV_FLAGS, F_flags } } },
	[EV_ipc_msg_create] = { RANK_MAIN, { { HEX, F_key }, { OCTAL, F_flags } } },
	[EV_ipc_sem_create] = { RANK_MAIN, { { HEX, F_key }, { INT, F_nsems },
					     { OCTAL, F_flags } } },
	[EV_ipc_shm_create] = { RANK_MAIN, { { HEX, F_key }, { INT, F_size },
					     { OCTAL, F_flags } } },
	[EV_sched_process_fork] = { RANK_INCIDENTAL, { { FLAGS, F_clone_flags, FLAGS_CLONE } } },
	[EV_signal_generate] = { RANK_MAIN, { { INT, F_tid }, { SIGNAL, F_sig } } },
};

/* fs_sendfile also stands for copy_file_range, which has its descriptors the other way round. */
static const struct piece sendfile_arguments[MAX_ARGUMENTS] = {
	{ FD, F_out_fd }, { FD, F_in_fd }, { INT, F_count },
};

struct context {
	struct description *description;
	GString *out, *scratch;
	struct model *model;
	struct thread *thread;
	const struct event *event;
};

enum rank describe_type_rank(enum event_type type)
{
	return layouts[type].rank;
}

enum rank describe_rank(const struct event *event)
{
	/* LTTng's has nothing to tell of the call. */
	if (event->type == EV_sched_process_fork && !event_has(event, F_clone_flags))
		return RANK_NONE;
	return layouts[event->type].rank;
}

bool describes_call(const struct event *event, const struct syscall *syscall)
{
	if (syscall && event->type == EV_fs_close)
		return !strcmp(syscall->name, "close");
	if (syscall && event->type == EV_mm_mmap)
		return !g_str_has_prefix(syscall->name, "execve");
	return true;
}

static void mention(const struct context *c, const char *path)
{
	if (!c->description->path->len)
		g_string_assign(c->description->path, path);
}

static const char *full_path(const struct context *c)
{
	return names_full(c->model, c->thread, c->event);
}

static void show_file(const struct context *c, const char *name)
{
	if (!name || !*name)
		return;
	g_string_append_c(c->out, '<');
	text_escape(c->out, name);
	g_string_append_c(c->out, '>');
	mention(c, name);
}

static void show_fd(const struct context *c, int fd, const struct file *file)
{
	show_descriptor(c->out, fd, file);
	if (file)
		mention(c, file_name(file));
}

static void show_path(const struct context *c, const struct piece *argument)
{
	const char *name = event_string(c->event, argument->field);
	int dirfd = event_int_or(c->event, argument->extra, FD_CWD);

	if (!*name && dirfd != FD_CWD) {
		show_fd(c, dirfd, fd_file(c->thread, dirfd));
		return;
	}
	fd_resolve_event(c->scratch, c->model, c->thread, c->event, argument->field);
	text_quote(c->out, c->scratch->str);
	mention(c, c->scratch->str);
}

static void show_socket(const struct context *c, u64 ino)
{
	struct file *socket = file_get_socket(c->model->inodes, ino);

	show_file(c, file_name(socket));
	file_put(socket);
}

static void show_label(const struct context *c, enum field field)
{
	const char *label = event_label(c->event, field);

	if (label)
		text_escape(c->out, label);
	else
		text_int(c->out, event_int(c->event, field));
}

static bool creates(const struct context *c)
{
	u64 flags = event_int(c->event, F_flags);

	return machine_has_flag(c->model->machine, FLAGS_OPEN, flags, "O_CREAT") ||
	       machine_has_flag(c->model->machine, FLAGS_OPEN, flags, "O_TMPFILE");
}

static void show(const struct context *c, const struct piece *argument)
{
	s64 value = event_int(c->event, argument->field);

	switch (argument->form) {
	case INT:
		text_int(c->out, value);
		break;
	case OCTAL:
		g_string_append_printf(c->out, "%#llo", value);
		break;
	case HEX:
		g_string_append_printf(c->out, "%#llx", value);
		break;
	case ID:
		text_int(c->out, value == G_MAXUINT32 ? -1 : value);
		break;
	case LABEL:
		show_label(c, argument->field);
		break;
	case STRING:
		text_quote(c->out, event_string(c->event, argument->field));
		break;
	case FULL_PATH:
		text_quote(c->out, full_path(c));
		mention(c, full_path(c));
		break;
	case FLAGS:
	case SOME_FLAGS:
		if (value || argument->form == FLAGS)
			machine_flags(c->model->machine, c->out, argument->extra, value);
		break;
	case PATH:
		show_path(c, argument);
		break;
	case FD:
		show_fd(c, value, value >= 0 ? fd_file(c->thread, value) : NULL);
		break;
	case FD_INODE:
		show_fd(c, value, fd_file_of(c->model, c->thread, value, c->event));
		break;
	case FD_NAMED:
		text_int(c->out, value);
		show_file(c, full_path(c));
		break;
	case SOCKET:
		show_socket(c, value);
		break;
	case ADDRESS:
		show_socket_address(c->out, c->event);
		break;
	case OFFSET:
		if (value >= 0)
			text_int(g_string_append(c->out, "offset="), value);
		break;
	case OPEN_MODE:
		if (creates(c))
			g_string_append_printf(c->out, "%#llo", event_int(c->event, F_mode));
		break;
	case STATUS:
		if (!event_int(c->event, F_ret))
			show_file_status(c->out, c->model->machine, c->event);
		break;
	case STAT_FLAGS:
		/* A descriptor in place of a name says as much, and fstat has no flags. */
		value &= ~FLAG_EMPTY_PATH;
		if (value)
			machine_flags(c->model->machine, c->out, FLAGS_AT, value);
		break;
	case RECV_FLAGS:
		/* The kernel adds this one itself for a socket that does not block. */
		value &= ~FLAG_DONT_WAIT;
		if (value)
			machine_flags(c->model->machine, c->out, FLAGS_MSG, value);
		break;
	case ARGV:
		show_exec_arguments(c->out, c->event);
		break;
	case SIGNAL:
		g_string_append(c->out, machine_signal(c->model->machine, value));
		break;
	case REGISTERS:
		event_format(c->out, c->event);
		break;
	case SOME_REGISTERS:
		for (int i = 0; i < MAX_REGISTERS; i++)
			text_hex(g_string_append(c->out, i ? ", " : ""),
				 event_int(c->event, F_arg0 + i));
		break;
	case END:
		break;
	}
}

static const struct piece *arguments_of(const struct thread *thread, const struct event *event)
{
	const struct syscall *syscall = thread->call.active ? thread->call.syscall : NULL;

	if (event->type == EV_fs_sendfile && syscall && g_str_has_prefix(syscall->name, "sendfile"))
		return sendfile_arguments;
	return layouts[event->type].arguments;
}

void describe(struct description *description, struct model *model, struct thread *thread,
	      const struct event *event)
{
	const struct piece *arguments = arguments_of(thread, event);
	GString *out = description->args;
	static GString *scratch;
	struct context c;

	scratch = scratch ?: g_string_new(NULL);
	c = (struct context){ description, out, scratch, model, thread, event };
	g_string_truncate(out, 0);
	g_string_truncate(description->path, 0);

	for (int i = 0; i < MAX_ARGUMENTS && arguments[i].form; i++) {
		size_t before = out->len, separated;

		if (before)
			g_string_append(out, ", ");
		separated = out->len;
		show(&c, &arguments[i]);
		if (out->len == separated)
			g_string_truncate(out, before);
	}
}

bool describe_result(const struct event *event, s64 *ret)
{
	static const enum field results[] = { F_ret, F_fd, F_id, F_child_tid };

	for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
		if (event_has(event, results[i])) {
			*ret = event_int(event, results[i]);
			return true;
		}
	}
	return false;
}
