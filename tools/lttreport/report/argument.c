// SPDX-License-Identifier: GPL-2.0
/* The text for a register's value, and for what events tell of the memory behind one. */
#include "argument.h"
#include "model/descriptors.h"
#include "model/registry.h"
#include "model/sockets.h"
#include "output/text.h"

#define CLONE_EXIT_SIGNAL	0xff

void show_descriptor(GString *out, int fd, const struct file *file)
{
	if (fd == FD_DIRECT)
		text_add(out, "direct");
	else
		text_int(out, fd);
	if (!file)
		return;
	text_escape(g_string_append_c(out, '<'), file_name(file));
	g_string_append_c(out, '>');
}

void show_socket_address(GString *out, const struct event *event)
{
	g_autoptr(GString) address = g_string_new(NULL);

	g_string_append_c(out, '{');
	if (event_label(event, F_family))
		text_escape(out, event_label(event, F_family));
	else
		text_int(out, event_int(event, F_family));
	socket_address(address, event);
	if (address->len)
		text_quote(text_add(out, ", "), address->str);
	g_string_append_c(out, '}');
}

void show_file_status(GString *out, const struct machine *machine, const struct event *event)
{
	unsigned int mode = event_int(event, F_mode);

	g_string_append_c(out, '{');
	machine_flags(machine, out, FLAGS_FILE_TYPE, mode & ~07777);
	text_octal(text_add(out, "|"), mode & 07777);
	text_int(text_add(out, ", size="), event_int(event, F_size));
	text_add(out, "}");
}

void show_exec_arguments(GString *out, const struct event *event)
{
	g_auto(GStrv) argv = event_strings(event, F_argv);

	g_string_append_c(out, '[');
	for (char **word = argv; *word; word++) {
		text_add(out, word == argv ? "" : ", ");
		text_quote(out, *word);
	}
	if (event_int(event, F_argv_truncated))
		text_add(out, "...");
	g_string_append_c(out, ']');
}

/* In events, O_LARGEFILE is the kernel's addition and has no name. In a register it was passed. */
void show_open_flags(GString *out, const struct machine *machine, enum flag_set set, u64 flags)
{
	machine_flags(machine, out, set, flags);
	if (set == FLAGS_OPEN && machine_has_flag(machine, set, flags, ""))
		text_add(out, "|O_LARGEFILE");
}

int global_pid(const struct model *model, const struct thread *thread, s64 pid)
{
	const struct thread *other = pid != -1 && pid > G_MININT && pid <= G_MAXINT ?
				     thread_find_as_seen(model, thread, ABS(pid)) : NULL;

	return !other ? 0 : pid < 0 ? -other->tid : other->tid;
}

static void show_signal(GString *out, const struct machine *machine, int signal)
{
	const char *name = machine_signal(machine, signal);

	/* Real-time signals have no fixed names. */
	if (g_ascii_isalpha(name[strlen("SIG")]))
		text_add(out, name);
	else
		text_int(out, signal);
}

static void show_clone_flags(GString *out, const struct machine *machine, u64 value)
{
	const u64 flags = value & ~(u64)CLONE_EXIT_SIGNAL;

	if (flags || !value)
		machine_flags(machine, out, FLAGS_CLONE, flags);
	if (value & CLONE_EXIT_SIGNAL)
		show_signal(text_add(out, flags ? "|" : ""), machine,
			    value & CLONE_EXIT_SIGNAL);
}

static void show_pointer(GString *out, u64 value)
{
	if (value)
		text_hex(out, value);
	else
		text_add(out, "NULL");
}

static void show_fcntl(GString *out, const struct machine *machine, const struct argument *command,
		       u64 value)
{
	const char *name = constants_name(command->parameter->constants, command->value) ?: "";

	if (!strcmp(name, "F_SETFL"))
		show_open_flags(out, machine, FLAGS_OPEN, (u32)value);
	else if (!strcmp(name, "F_SETFD") || !strcmp(name, "F_ADD_SEALS"))
		constants_format(out,
				 constants_find(machine, name[2] == 'S' ? "fd_flags" : "seals"),
				 (u32)value);
	else if (!strcmp(name, "F_SETSIG"))
		show_signal(out, machine, value);
	else if (g_str_has_prefix(name, "F_DUPFD") || !strcmp(name, "F_SETOWN") ||
		 !strcmp(name, "F_SETPIPE_SZ"))
		text_int(out, (int)value);
	else
		text_hex(out, value);
}

static void show_option(GString *out, const struct machine *machine, const struct argument *level,
			u64 value)
{
	const char *name = constants_name(level->parameter->constants, level->value);

	constants_format(out, name ? constants_find(machine, name) : NULL, value);
}

static void show_fd(struct argument *argument, const struct thread *thread)
{
	const int fd = argument->value;
	const struct file *file = fd >= 0 && fd != FD_DIRECT ? fd_file(thread, fd) : NULL;

	if (fd == FD_CWD && argument->parameter->style == STYLE_DIRFD)
		text_add(argument->text, "AT_FDCWD");
	else if (fd == FD_DIRECT)
		text_int(argument->text, fd);
	else
		show_descriptor(argument->text, fd, file);
	argument->path = file ? g_strdup(file_name(file)) : NULL;
}

void argument_describe(struct argument *arguments, unsigned int index, const struct model *model,
		       const struct thread *thread)
{
	const struct machine *machine = model->machine;
	struct argument *argument = &arguments[index];
	const struct parameter *parameter = argument->parameter;
	const s64 value = argument->value;
	GString *out = argument->text;

	switch (parameter->style) {
	case STYLE_NUMBER:
	case STYLE_PID:
		if (parameter->is_signed)
			text_int(out, value);
		else
			text_fixed(out, value, 0);
		break;
	case STYLE_HEX:
		text_hex(out, value);
		break;
	case STYLE_OCTAL:
		text_octal(out, value);
		break;
	case STYLE_ID:
		text_int(out, value == (s64)(G_MAXUINT64 >> (64 - parameter->bits)) ? -1 : value);
		break;
	case STYLE_FD:
	case STYLE_DIRFD:
		show_fd(argument, thread);
		break;
	case STYLE_SIGNAL:
		show_signal(out, machine, value);
		break;
	case STYLE_FLAGS:
		show_open_flags(out, machine, parameter->flags, value);
		break;
	case STYLE_CONSTANT:
		constants_format(out, parameter->constants, value);
		break;
	case STYLE_CLONE:
		show_clone_flags(out, machine, value);
		break;
	case STYLE_NODE:
		if (value & ~07777) {
			machine_flags(machine, out, FLAGS_FILE_TYPE, value & ~07777);
			g_string_append_c(out, '|');
		}
		g_string_append_printf(out, "%#llo", value & 07777);
		break;
	case STYLE_OPTION:
		show_option(out, machine, argument - 1, value);
		break;
	case STYLE_FCNTL:
		show_fcntl(out, machine, argument - 1, value);
		break;
	default:
		show_pointer(out, value);
	}
}
