// SPDX-License-Identifier: GPL-2.0
/* Loading the module, and explaining why it cannot be loaded. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "error.h"
#include "module.h"
#include "running.h"

/* Short options only: busybox has no others, and no --dry-run. */
#define MODPROBE_LOAD	"--"
#define MODPROBE_FIND	"-D"

/*
 * modprobe passes ltt.boot= on from the kernel's command line. The boot is over
 * by now, and a later value overrides that one.
 */
#define NO_BOOT_SESSION	"boot="

#define DKMS_SOURCES	"/usr/src/ltt-*/dkms.conf"

struct modprobe {
	bool started;
	bool succeeded;
	char output[256];	/* its last line */
};

static void read_last_line(int fd, char *line, size_t size)
{
	char text[4096];
	ssize_t length = pread(fd, text, sizeof(text) - 1, 0);
	const char *newline;

	while (length > 0 && text[length - 1] == '\n')
		length--;
	text[length > 0 ? length : 0] = '\0';
	newline = strrchr(text, '\n');
	copy_string(line, newline ? newline + 1 : text, size);
}

static struct modprobe run_modprobe(const char *option)
{
	/* The first is looked up in PATH, which often lacks the others. */
	static const char *const programs[] = { "modprobe", "/sbin/modprobe" };
	const char *const argv[] = { "modprobe", option, "ltt", NO_BOOT_SESSION, NULL };
	int output = memfd_create("modprobe", MFD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	struct modprobe run = {};
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	for (size_t i = 0; i < ARRAY_SIZE(programs) && !run.started; i++)
		run.started = !posix_spawnp(&pid, programs[i], &actions, NULL, (char **)argv,
					    environ);
	posix_spawn_file_actions_destroy(&actions);
	run.succeeded = run.started && waitpid(pid, &status, 0) == pid && !status;
	read_last_line(output, run.output, sizeof(run.output));
	close_fd(&output);
	return run;
}

static bool dkms_has_the_source(void)
{
	glob_t matches;
	bool found = !glob(DKMS_SOURCES, GLOB_NOSORT, NULL, &matches);

	globfree(&matches);
	return found;
}

static bool has_headers(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/lib/modules/%s/build/Makefile", running_release());
	return !access(path, F_OK);
}

/* There is no ltt.ko for the running kernel. */
static int explain_absence(void)
{
	static const struct {
		const char *option, *symbol;
	} needs[] = {
		{ "MODULES", "module_put" },
		{ "RELAY", "relay_open" },
		{ "TRACEPOINTS", "tracepoint_probe_register" },
	};
	const char *release = running_release();

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (running_lacks(needs[i].option, needs[i].symbol))
			return fail("this kernel (%s) lacks CONFIG_%s, which ltt needs: %s",
				    release,
				    needs[i].option,
				    "boot one that has it, such as Debian's, or rebuild this one with it");

	if (!dkms_has_the_source())
		return fail("this kernel (%s) is not patched for ltt, and no ltt module is installed for it: %s; %s",
			    release,
			    "install the package ltt-dkms, or run 'sudo make install-module' in ltt's source",
			    "or try ltt in a virtual machine with 'lttvm -- lttctl ...'");
	if (!has_headers())
		return fail("there is no ltt module for this kernel, because its headers are missing: run 'sudo apt install linux-headers-%s' %s; %s",
			    release,
			    "(or install your distribution's package of them), and DKMS builds it",
			    "if that package is no longer offered, upgrade the kernel and reboot");
	return fail("DKMS has not built the ltt module for this kernel (%s): run 'sudo dkms autoinstall'; %s",
		    release, "if that fails, see /var/lib/dkms/ltt/*/build/make.log");
}

static int explain_signature(void)
{
	/* Where DKMS keeps the certificate of its key: on Ubuntu, and elsewhere. */
	static const char *const certificates[] = {
		"/var/lib/shim-signed/mok/MOK.der", "/var/lib/dkms/mok.pub",
	};
	const char *cause = "Secure Boot or kernel lockdown refuses the ltt module, because it is not signed with an enrolled key";

	for (size_t i = 0; i < ARRAY_SIZE(certificates); i++)
		if (dkms_has_the_source() && !access(certificates[i], F_OK))
			return fail("%s: run 'sudo mokutil --import %s', reboot, and confirm DKMS's key; %s",
				    cause, certificates[i],
				    "or boot without Secure Boot and lockdown");
	return fail("%s: sign it and enrol the key with 'mokutil --import', as ltt's install.md shows; %s",
		    cause, "or boot without Secure Boot and lockdown");
}

static int explain_privilege(void)
{
	return fail("the ltt module is not loaded, and only root can load it: %s",
		    "use sudo, or run 'modprobe ltt' as root");
}

/* modprobe has no exit codes, but prints the kernel's error, and never translates it. */
static bool failed_with(const struct modprobe *load, int error)
{
	return strstr(load->output, strerror(error));
}

/* The module exists, and the kernel did not take it. */
static int explain_refusal(const struct modprobe *load)
{
	if (running_denies_us_modules())
		return explain_privilege();
	if (running_modules_disabled())
		return fail("the sysctl kernel.modules_disabled forbids loading the ltt module: %s",
			    "add ltt to /etc/modules-load.d, and reboot");
	if (failed_with(load, EKEYREJECTED) || failed_with(load, ENOKEY) ||
	    (failed_with(load, EPERM) && running_lockdown_is("integrity")))
		return explain_signature();
	return fail("the ltt module did not load (%s): 'sudo dmesg' may say why",
		    *load->output ? load->output : "modprobe failed");
}

int module_load(void)
{
	struct modprobe load;

	/* This comes first, because no other remedy would be enough. */
	if (running_lockdown_is("confidentiality"))
		return fail("tracing is forbidden by kernel lockdown: %s",
			    "boot without lockdown=confidentiality");
	/* With file capabilities, the environment is not to be trusted. */
	if (getauxval(AT_SECURE))
		return explain_privilege();

	load = run_modprobe(MODPROBE_LOAD);
	if (load.succeeded)
		return 0;
	if (!load.started)
		return fail("the ltt module is not loaded, and modprobe cannot be run: %s",
			    "install the package kmod");
	return run_modprobe(MODPROBE_FIND).succeeded ? explain_refusal(&load) : explain_absence();
}
