// SPDX-License-Identifier: GPL-2.0
/* Puts what each event within a call says into the argument that it is about. */
#include "call_text.h"
#include "model/descriptors.h"
#include "model/path.h"
#include "model/sockets.h"
#include "output/text.h"

#define MAX_PEERS	64

struct call_text *call_text_new(void)
{
	struct call_text *text = g_new0(struct call_text, 1);

	text->description = (struct description){ g_string_new(NULL), g_string_new(NULL) };
	text->peers = g_ptr_array_new_with_free_func(g_free);
	for (int i = 0; i < MAX_REGISTERS; i++)
		text->arguments[i].text = g_string_new(NULL);
	return text;
}

void call_text_reset(struct call_text *text)
{
	for (unsigned int i = 0; i < text->count; i++) {
		struct argument *argument = &text->arguments[i];

		g_free(argument->string);
		g_free(argument->path);
		*argument = (struct argument){ .text = text_clear(argument->text) };
	}
	text_clear(text->description.args);
	text_clear(text->description.path);
	g_ptr_array_set_size(text->peers, 0);
	text->rank = RANK_NONE;
	text->signature = NULL;
	text->count = 0;
	text->peers_are_shown = false;
	text->finished = false;
}

void call_text_copy(struct call_text *to, const struct call_text *from)
{
	text_set(to->description.args, from->description.args->str);
	text_set(to->description.path, from->description.path->str);
	to->rank = from->rank;
	to->signature = from->signature;
	for (to->count = 0; to->count < from->count; to->count++) {
		struct argument *copy = &to->arguments[to->count];
		GString *text = copy->text;

		*copy = from->arguments[to->count];
		copy->text = text_set(text, copy->text->str);
		copy->string = g_strdup(copy->string);
		copy->path = g_strdup(copy->path);
	}
}

void call_text_free(struct call_text *text)
{
	call_text_reset(text);
	for (int i = 0; i < MAX_REGISTERS; i++)
		g_string_free(text->arguments[i].text, true);
	g_string_free(text->description.args, true);
	g_string_free(text->description.path, true);
	g_ptr_array_unref(text->peers);
	g_free(text);
}

static void take_registers(struct call_text *text, const struct signature *signature,
			   const struct model *model, const struct thread *thread,
			   const struct event *event)
{
	s64 values[MAX_REGISTERS] = { 0 };

	call_text_reset(text);
	text->signature = signature;
	for (unsigned int i = 0; i < signature->count; i++)
		values[i] = parameter_value(&signature->parameters[i],
					    event_int(event, F_arg0 + i));
	text->count = signature_used(signature, model->machine, values);
	for (unsigned int i = 0; i < text->count; i++) {
		text->arguments[i].parameter = &signature->parameters[i];
		text->arguments[i].value = values[i];
		argument_describe(text->arguments, i, model, thread);
	}
}

static bool is_empty(const struct argument *argument, enum style style)
{
	return argument->parameter->style == style && argument->value && !argument->filled;
}

/* The first pointer of this style that is not yet filled, and has @name if that is given. */
static struct argument *find_empty(struct call_text *text, enum style style, const char *name)
{
	for (struct argument *at = text->arguments; at < text->arguments + text->count; at++)
		if (is_empty(at, style) && (!name || !strcmp(at->parameter->name, name)))
			return at;
	return NULL;
}

/* Returns its text, now empty. */
static GString *fill(struct argument *argument)
{
	argument->filled = true;
	return text_clear(argument->text);
}

static void fill_string(struct argument *argument, const char *string)
{
	if (!argument)
		return;
	text_quote(fill(argument), string);
	argument->string = g_strdup(string);
}

/* Kernels differ in which of its two names move_mount looks up first. Only a descriptor tells. */
static struct argument *path_of_move(struct call_text *text, int dirfd)
{
	struct argument *from = &text->arguments[1], *to = &text->arguments[3];
	const bool may_be_from = is_empty(from, STYLE_PATH) && from[-1].value == dirfd;
	const bool may_be_to = is_empty(to, STYLE_PATH) && to[-1].value == dirfd;

	return may_be_from == may_be_to ? NULL : may_be_from ? from : to;
}

/* Of "<root ROOT>/NAME" or "<from DIRECTORY>/NAME", only the first part is news. */
static void show_true_name(GString *out, const char *full, const char *name)
{
	g_autoptr(GString) rest = g_string_new(NULL);
	g_autofree char *shown = g_strdup(full);

	path_join(rest, NULL, name);
	/* It is still relative, or relative to a descriptor that is shown already. */
	if (!strcmp(full, rest->str) || g_str_has_prefix(full, "<fd "))
		return;
	g_string_prepend(rest, *name == '/' ? ">" : ">/");
	if ((g_str_has_prefix(full, "<root ") || g_str_has_prefix(full, "<from ")) &&
	    g_str_has_suffix(full, rest->str)) {
		shown[strlen(full) - rest->len] = '\0';
		text_escape(out, shown);
	} else {
		text_escape(g_string_append_c(out, '<'), shown);
	}
	g_string_append_c(out, '>');
}

static void fill_path(struct call_text *text, const struct model *model,
		      const struct thread *thread, const struct event *event, enum field field)
{
	const char *name = event_string(event, field);
	struct argument *argument = find_empty(text, STYLE_PATH, NULL);
	g_autoptr(GString) full = NULL;
	s64 ret = 0;

	if (text->count == 5 && !strcmp(text->signature->name, "move_mount"))
		argument = path_of_move(text, event_int(event, F_dirfd));
	if (!argument)
		return;
	describe_result(event, &ret);
	/* The kernel may have failed to read it, and then it stays a pointer. */
	if (!*name && ret < 0 && ret != -ERROR_NOENT) {
		argument->filled = true;
		return;
	}
	fill_string(argument, name);
	if (!*name || field == F_target)
		return;
	full = g_string_new(NULL);
	fd_resolve_event(full, model, thread, event, field);
	argument->path = g_strdup(full->str);
	if (strcmp(full->str, name))
		show_true_name(argument->text, full->str, name);
}

static void fill_pair(struct argument *argument, const struct thread *thread, int first, int second)
{
	if (!argument || first < 0)
		return;
	show_descriptor(g_string_append_c(fill(argument), '['), first, fd_file(thread, first));
	show_descriptor(text_add(argument->text, ", "), second, fd_file(thread, second));
	g_string_append_c(argument->text, ']');
}

static bool fill_address(struct call_text *text, const struct event *event)
{
	struct argument *argument = find_empty(text, STYLE_ADDRESS, NULL);
	g_autoptr(GString) address = NULL;

	if (!argument)
		return false;
	show_socket_address(fill(argument), event);
	address = g_string_new(NULL);
	socket_address(address, event);
	argument->string = g_strdup(address->str);
	return true;
}

static void note_peer(struct call_text *text, const struct event *event)
{
	g_autoptr(GString) address = g_string_new(NULL);

	socket_address(address, event);
	text->peers_are_sources = event->type == EV_net_recv_from;
	if (address->len && text->peers->len < MAX_PEERS &&
	    !g_ptr_array_find_with_equal_func(text->peers, address->str, g_str_equal, NULL))
		g_ptr_array_add(text->peers, g_strdup(address->str));
}

/* The flags that openat2 and clone3 take in a structure. */
static void fill_flags(struct argument *argument, const struct machine *machine, enum flag_set set,
		       u64 flags)
{
	if (!argument)
		return;
	machine_flags(machine, text_add(fill(argument), "{flags="), set, flags);
	text_add(argument->text, ", ...}");
}

static void fill_named(struct call_text *text, const struct model *model,
		       const struct thread *thread, const struct event *event)
{
	struct argument *argument;

	if (event->type == EV_fs_symlink)
		fill_path(text, model, thread, event, F_target);
	fill_path(text, model, thread, event, F_filename);
	if (event->type == EV_fs_open)
		fill_flags(find_empty(text, STYLE_POINTER, "how"), model->machine, FLAGS_OPEN,
			   event_int(event, F_flags));
	argument = find_empty(text, STYLE_STATUS, NULL);
	if (argument && event->type == EV_fs_stat && !event_int(event, F_ret))
		show_file_status(fill(argument), model->machine, event);
	argument = event->type == EV_fs_exec ? find_empty(text, STYLE_POINTER, "argv") : NULL;
	/* An exec that fails early has not read them. */
	if (argument && (event_int(event, F_argc) || !event_int(event, F_ret)))
		show_exec_arguments(fill(argument), event);
}

static void fill_from(struct call_text *text, const struct model *model,
		      const struct thread *thread, const struct event *event)
{
	switch (event->type) {
	case EV_fs_open:
	case EV_fs_lookup:
	case EV_fs_stat:
	case EV_fs_access:
	case EV_fs_unlink:
	case EV_fs_rmdir:
	case EV_fs_mkdir:
	case EV_fs_symlink:
	case EV_fs_exec:
		fill_named(text, model, thread, event);
		break;
	case EV_fs_rename:
	case EV_fs_link:
		fill_path(text, model, thread, event, F_old_name);
		fill_path(text, model, thread, event, F_new_name);
		break;
	case EV_fs_mount:
		fill_string(find_empty(text, STYLE_POINTER, "dev_name"),
			    event_string(event, F_source));
		fill_string(find_empty(text, STYLE_POINTER, "type"),
			    event_string(event, F_fs_type));
		break;
	case EV_fs_pipe:
		fill_pair(find_empty(text, STYLE_POINTER, "fildes"), thread,
			  event_int(event, F_read_fd), event_int(event, F_write_fd));
		break;
	case EV_net_socketpair:
		fill_pair(find_empty(text, STYLE_POINTER, "usockvec"), thread,
			  event_int(event, F_fd0), event_int(event, F_fd1));
		break;
	case EV_net_accept:
	case EV_net_bind:
	case EV_net_connect:
		if (event_int(event, F_fd) >= 0)
			fill_address(text, event);
		break;
	case EV_net_send_to:
	case EV_net_recv_from:
		text->peers_are_shown = fill_address(text, event);
		break;
	case EV_sched_process_fork:
		fill_flags(find_empty(text, STYLE_POINTER, "uargs"), model->machine, FLAGS_CLONE,
			   event_int(event, F_clone_flags));
		break;
	default:
		break;
	}
}

/* The model has no file for the descriptor after a gap, but an inode settles the doubt. */
static void settle_descriptor(struct call_text *text, struct model *model, struct thread *thread,
			      const struct event *event)
{
	struct argument *first = &text->arguments[0];
	const struct file *file;

	if (!text->count || first->parameter->style != STYLE_FD || first->path)
		return;
	if (event->type == EV_net_send || event->type == EV_net_recv)
		file = inodes_find_socket(model->inodes, event_int(event, F_ino));
	else
		file = fd_file_of(model, thread, first->value, event);
	if (!file)
		return;
	show_descriptor(text_clear(first->text), first->value, file);
	first->path = g_strdup(file_name(file));
}

/* Of socketcall, an event such as net_bind tells which call was meant. */
static void name_operation(GString *args, const struct event *event)
{
	if (g_str_has_prefix(event->name, "net_") || g_str_has_prefix(event->name, "ipc_"))
		g_string_prepend(g_string_prepend(args, ", "), strchr(event->name, '_') + 1);
}

bool call_text_takes(enum event_type type)
{
	return describe_type_rank(type) || type == EV_fs_mount || type == EV_net_send_to ||
	       type == EV_net_recv_from;
}

/* Other calls, and interrupts, send signals by the way. */
static bool is_aside(const struct syscall *syscall, const struct event *event)
{
	if (event->type != EV_signal_generate)
		return !describes_call(event, syscall);
	return !event_int_or(event, F_sender_tid, TID_UNKNOWN) || !syscall ||
	       !(strstr(syscall->name, "kill") || strstr(syscall->name, "sigqueue") ||
		 strstr(syscall->name, "send_signal"));
}

void call_text_add(struct call_text *text, struct model *model, struct thread *thread,
		   const struct event *event)
{
	const struct syscall *syscall = thread->call.syscall;
	const enum rank rank = describe_rank(event);
	const struct signature *signature =
		rank == RANK_REGISTERS && syscall && !syscall->multiplexes ?
					    signature_of(model, syscall) : NULL;

	if (event->type == EV_net_send_to || event->type == EV_net_recv_from)
		note_peer(text, event);
	if (signature) {
		take_registers(text, signature, model, thread, event);
	} else if (text->signature) {
		fill_from(text, model, thread, event);
		if (event->type == EV_fs_read || event->type == EV_fs_write ||
		    ((event->type == EV_net_send || event->type == EV_net_recv) &&
		     syscall && !strstr(syscall->name, "splice")))
			settle_descriptor(text, model, thread, event);
	} else if (rank && rank >= text->rank && !is_aside(syscall, event)) {
		describe(&text->description, model, thread, event);
		if (syscall && syscall->multiplexes)
			name_operation(text->description.args, event);
		text->rank = rank;
	}
}

/* A name is more to the point than the directory that it starts from. */
static const char *main_path(const struct call_text *text)
{
	const struct argument *end = text->arguments + text->count, *at;

	for (at = text->arguments; at < end; at++)
		if (at->path && at->parameter->style == STYLE_PATH)
			return at->path;
	for (at = text->arguments; at < end; at++)
		if (at->path)
			return at->path;
	return "";
}

static void join_arguments(struct call_text *text, const struct model *model,
			   const struct thread *thread, const struct call *call)
{
	GString *out = text->description.args;

	for (unsigned int i = 0; i < text->count; i++) {
		struct argument *argument = &text->arguments[i];

		/* After a failure, the id may be that of a thread long gone. */
		if (argument->parameter->style == STYLE_PID && call_error(call) != ERROR_SRCH)
			argument->global_pid = global_pid(model, thread, argument->value);
		if (argument->global_pid)
			g_string_append_printf(argument->text, "<pid %d>", argument->global_pid);
		text_add(text_add(out, i ? ", " : ""), argument->text->str);
	}
	text_set(text->description.path, main_path(text));
}

/* Of a call that began before the trace, the dump has the first register. */
static bool describe_first(struct call_text *text, const struct signature *signature,
			   const struct model *model, const struct thread *thread,
			   const struct call *call)
{
	struct argument first = { &signature->parameters[0], .text = text->description.args };

	if (call->nr_registers != 1 || first.parameter->style != STYLE_FD)
		return false;
	first.value = parameter_value(first.parameter, call->registers[0]);
	argument_describe(&first, 0, model, thread);
	text_add(first.text, signature->count > 1 ? ", ..." : "");
	g_string_assign(text->description.path, first.path ?: "");
	g_free(first.path);
	return true;
}

bool call_text_finish(struct call_text *text, const struct model *model,
		      const struct thread *thread, const struct call *call)
{
	const struct signature *signature =
		call->syscall ? signature_of(model, call->syscall) : NULL;
	GString *out = text->description.args;

	if (text->finished)
		return true;
	if (signature && !signature->count) {
		call_text_reset(text);
		text->signature = signature;
	}
	if (text->signature)
		join_arguments(text, model, thread, call);
	else if (!text->rank &&
		 !(signature && describe_first(text, signature, model, thread, call)))
		return false;
	for (unsigned int i = 0; i < text->peers->len && !text->peers_are_shown; i++) {
		text_add(out, i ? ", " : text->peers_are_sources ? " /* from " : " /* to ");
		text_quote(out, text->peers->pdata[i]);
		if (i == text->peers->len - 1)
			text_add(out, i == MAX_PEERS - 1 ? ", ... */" : " */");
	}
	text->finished = true;
	return true;
}

void call_text_json(GString *out, const struct call_text *text)
{
	g_string_append_c(out, '[');
	for (unsigned int i = 0; i < text->count; i++) {
		const struct argument *argument = &text->arguments[i];

		text_json(text_add(out, i ? ", {\"name\": " : "{\"name\": "),
			  argument->parameter->name);
		text_json(text_add(out, ", \"type\": "), argument->parameter->type);
		text_add(out, ", \"value\": ");
		if (argument->parameter->is_signed)
			text_int(out, argument->value);
		else
			text_fixed(out, argument->value, 0);
		text_json_escaped(text_add(out, ", \"text\": "), argument->text->str);
		if (argument->string)
			text_json(text_add(out, ", \"string\": "), argument->string);
		if (argument->path)
			text_json(text_add(out, ", \"path\": "), argument->path);
		if (argument->global_pid)
			text_int(text_add(out, ", \"global_pid\": "), argument->global_pid);
		g_string_append_c(out, '}');
	}
	g_string_append_c(out, ']');
}
