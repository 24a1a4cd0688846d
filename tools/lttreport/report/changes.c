// SPDX-License-Identifier: GPL-2.0
/* The text of the log's remarks on credentials, namespaces, mounts, connects and faults. */
#include "changes.h"
#include "model/names.h"
#include "model/registry.h"
#include "model/sockets.h"
#include "output/text.h"

/* Only what differs, unless nothing was known. */
static void identity_changed(GString *out, const struct thread *thread, const struct event *event)
{
	const struct identity *before = &thread->identity;
	struct identity after = *before;

	if (event->type == EV_exec_credentials && !before->has_credentials)
		return;
	identity_update(&after, event);
	for (int i = 0; i < NR_CREDENTIALS; i++) {
		if (after.credentials[i] == before->credentials[i] &&
		    after.has_credentials == before->has_credentials)
			continue;
		g_string_append_printf(out, "%s %s=", out->len ? "," : "now", credential_names[i]);
		g_string_append_printf(out, i < CREDENTIAL_EFFECTIVE ? "%llu" : "%#llx",
				       after.credentials[i]);
	}
	for (int i = 0; i < NR_NAMESPACES; i++)
		if (after.namespaces[i] != before->namespaces[i])
			g_string_append_printf(out, "%s %s:[%u]", out->len ? "," : "now in",
					       namespace_names[i], after.namespaces[i]);
}

static void mounted(GString *out, const struct event *event)
{
	text_quote(g_string_append(out, "mounted "), event_string(event, F_fs_path));
	text_escape(g_string_append(out, " of "), event_string(event, F_fs_type));
	text_quote(g_string_append_c(out, ' '), event_string(event, F_source));
	text_quote(g_string_append(out, " on "), event_string(event, F_filename));
	if (!event_int(event, F_host))
		g_string_append(out, ", in its own root");
}

/* A connect that blocks has its outcome as its result, and needs no remark. */
static void connect_ended(GString *out, struct change *change, const struct model *model,
			  const struct event *event)
{
	const struct file *file = inodes_find_socket(model->inodes, event_int(event, F_ino));
	const struct socket *socket = file ? file->socket : NULL;
	g_autoptr(GString) address = g_string_new(NULL);

	if (socket && event->type == EV_net_connect_result && socket->connecting) {
		g_string_assign(address, socket->attempt);
		change->thread = thread_of(model, socket->connector);
		change->error = result_error(event_int(event, F_ret));
	} else if (socket && event->type == EV_net_connect && socket->answered &&
		   socket_goes_on_trying(model, event)) {
		socket_address(address, event);
		change->error = result_error(socket->result);
	} else {
		return;
	}
	g_string_printf(out, "connect of %s to ", file->path);
	text_escape(out, address->str);
	g_string_append_printf(out, " %s%s", change->error ? "failed: " : "succeeded",
			       change->error ? machine_error(model->machine, change->error) : "");
}

static const char *kind_of(enum event_type type)
{
	static const char *const kinds[NR_EVENT_TYPES] = {
		[EV_task_credentials] = "credentials", [EV_exec_credentials] = "credentials",
		[EV_task_namespaces] = "namespaces", [EV_task_root] = "root",
		[EV_fs_attach] = "mount", [EV_module_load] = "module",
		[EV_net_connect] = "connect", [EV_net_connect_result] = "connect",
		[EV_signal_fault] = "fault", [EV_oom_victim] = "oom",
	};

	return kinds[type];
}

bool change_describe(struct change *change, struct model *model, struct thread *thread,
		     const struct event *event)
{
	GString *out;

	if (!kind_of(event->type) || !thread)
		return false;
	*change = (struct change){ .kind = kind_of(event->type), .thread = thread };
	out = g_string_new(NULL);
	switch (event->type) {
	case EV_task_root:
		if (thread->call.syscall && (!strcmp(thread->call.syscall->name, "chroot") ||
					     !strcmp(thread->call.syscall->name, "pivot_root")))
			text_quote(g_string_append(out, "now with the root "),
				   names_root(model, event));
		break;
	case EV_fs_attach:
		mounted(out, event);
		break;
	case EV_module_load:
		text_quote(g_string_append(out, "loaded the module "), event_string(event, F_name));
		break;
	case EV_net_connect:
	case EV_net_connect_result:
		connect_ended(out, change, model, event);
		break;
	case EV_signal_fault:
		g_string_printf(out, "fault at address %#llx, by the instruction at %#llx",
				event_int(event, F_address), event_int(event, F_ip));
		break;
	case EV_oom_victim:
		change->thread = thread_find(model, event_int(event, F_tid));
		g_string_append(out, "chosen by the OOM killer");
		break;
	default:
		identity_changed(out, thread, event);
	}
	change->text = g_string_free(out, !out->len || !change->thread);
	return change->text;
}
