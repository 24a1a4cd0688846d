// SPDX-License-Identifier: GPL-2.0
/* Threads and processes are born, renamed, executed and ended. */
#include <sys/prctl.h>
#include <sys/resource.h>

#include "cgroups.h"

#define UID	70001
#define CODE	207

static char stack[64 << 10] __attribute__((aligned(16)));
static char *self;
static int status;

static int leave(__attribute__((unused)) void *unused)
{
	return CODE;
}

static int die(void *sig)
{
	return kill(getpid(), (long)sig);
}

static int execute(__attribute__((unused)) void *unused)
{
	return execl("./another name", "program", "--exit", NULL);
}

static pid_t run_process(int (*function)(void *), long argument, int flags)
{
	pid_t pid = must(clone(function, stack + sizeof(stack), flags | SIGCHLD, (void *)argument));

	status = await_child(pid);
	return pid;
}

static pid_t run_thread(void)
{
	pid_t tid = must(clone(leave, stack + sizeof(stack), BARE_THREAD, NULL));

	/* It is gone from /proc only after its last event. */
	while (!access(format("/proc/self/task/%d", tid), F_OK))
		usleep(1000);
	status = W_EXITCODE(CODE, 0);
	return tid;
}

static void expect_birth(pid_t tid, pid_t pid, pid_t vtid, int flags)
{
	expect("sched_process_fork child_tid=%d child_pid=%d child_vtid=%d %s %s", tid, pid, vtid,
	       format("parent_tid=%d parent_pid=%d comm='lives'", gettid(), getpid()),
	       format("clone_flags=%u uid=%d cgroup=%llu kernel_thread=0", flags, UID,
		      cgroup_id("/")));
	expect("sched_wakeup_new tid=%d target_cpu=%d", tid, sched_getcpu());
}

static void expect_death(pid_t tid, pid_t pid, const char *comm)
{
	expect("sched_process_exit tid=%d pid=%d comm='%s' exit_code=%d signal=%d core_dumped=%d",
	       tid, pid, comm, WIFEXITED(status) ? WEXITSTATUS(status) : 0,
	       WIFSIGNALED(status) ? WTERMSIG(status) : 0, !!WCOREDUMP(status));
}

static void *births(void *unused)
{
	pid_t id;

	topic("fork");
	id = STEP(run_process(leave, 0, CLONE_FS));
	expect_birth(id, id, id, CLONE_FS);
	expect_death(id, id, "lives");
	id = STEP(run_process(leave, 0, CLONE_NEWPID));
	expect_birth(id, id, 1, CLONE_NEWPID);
	id = STEP(run_thread());
	expect_birth(id, getpid(), id, BARE_THREAD);
	expect_death(id, getpid(), "lives");
	return unused;
}

static void deaths(void)
{
	struct rlimit unlimited = { RLIM_INFINITY, RLIM_INFINITY };
	pid_t pid;

	topic("killed");
	pid = STEP(run_process(die, SIGTERM, 0));
	expect_death(pid, pid, "lives");

	topic("core");
	must(setrlimit(RLIMIT_CORE, &unlimited));
	pid = STEP(run_process(die, SIGABRT, 0));
	expect_death(pid, pid, "lives");
}

static void *rename_leader(void *unused)
{
	write_text(format("/proc/self/task/%d/comm", getpid()), "by_another");
	return unused;
}

static void names(void)
{
	pid_t pid;

	must(symlink(self, "another name"));
	topic("exec");
	pid = STEP(run_process(execute, 0, 0));
	expect("sched_process_exec tid=%d old_tid=%d filename='./another%%20name'", pid, pid);
	expect("task_rename tid=%d old_comm='lives' new_comm='another%%20name'", pid);
	expect_death(pid, pid, "another%20name");

	topic("rename");
	CALL(prctl, PR_SET_NAME, "more_than_fifteen_bytes");
	expect("task_rename tid=%d old_comm='lives' new_comm='more_than_fifte'", getpid());
	STEP(pthread_join(start_thread(rename_leader, NULL), NULL));
	expect("task_rename tid=%d old_comm='more_than_fifte' new_comm='by_another'", getpid());

	topic("nameless");
	CALL(prctl, PR_SET_NAME, "");
	expect("task_rename tid=%d old_comm='by_another' new_comm=''", getpid());
	STEP(usleep(50000));
	pid = STEP(run_process(leave, 0, 0));
	expect_death(pid, pid, "");
}

int main(int argc, __attribute__((unused)) char **argv)
{
	if (argc > 1)
		return 3;
	self = link_target("/proc/self/exe");
	pin_to(1);
	deaths();

	/* From a second thread, so that its tid and its pid differ. */
	must(setresuid(UID, 0, 0));
	pthread_join(start_thread(births, NULL), NULL);
	names();
	return 0;
}
