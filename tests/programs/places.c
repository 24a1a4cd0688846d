// SPDX-License-Identifier: GPL-2.0
/* Where names lead, what an exec opens, mounts, and the rarer ways to read and write. */
#include <linux/aio_abi.h>
#include <sys/mount.h>

#include "ring.h"

static char *here;

/* The work directory is in the tmpfs at /tmp. */
static char *in_tmpfs(const char *name)
{
	return quote(format("%s/%s", here + strlen("/tmp"), name));
}

static char *in_here(const char *name)
{
	return quote(format("%s/%s", here, name));
}

static unsigned long device_of(const char *name)
{
	struct stat status;

	must(stat(name, &status));
	return status.st_dev;
}

static void resolved(void)
{
	topic("resolved");
	must(mkdir("real", 0755));
	must(symlink("real", "link"));
	CALL(mkdirat, AT_FDCWD, "link/made//", 0755);
	expect("fs_resolved filename=%s name='made'", in_here("real"));
	CALL(renameat2, AT_FDCWD, "link/made", AT_FDCWD, "link/../moved", 0);
	expect("fs_resolved filename=%s name='made'", in_here("real"));
	expect("fs_resolved filename=%s name='moved'", quote(here));
	FAIL(ENOENT, unlinkat, AT_FDCWD, "link/absent", 0);
	expect("fs_resolved filename=%s name='absent'", in_here("real"));
	FAIL(ENOENT, unlinkat, AT_FDCWD, "absent/absent", 0);
	FAIL(EBUSY, unlinkat, AT_FDCWD, "/", AT_REMOVEDIR);
	CALL(fchmodat, AT_FDCWD, "link", 0700);
	expect("fs_resolved filename=%s name=''", in_here("real"));
}

static void placed(void)
{
	const unsigned long dev = device_of(".");
	char *inside = in_tmpfs("jail/inside");
	int fd;

	topic("place");
	must(mkdir("jail", 0755));
	close(make_file("jail/inside", 0));
	close(make_file("x (deleted)", 0));
	CALL(openat, AT_FDCWD, "x (deleted)", O_RDONLY);
	fd = make_file("gone", 0);
	must(unlink("gone"));
	CALL(dup, fd);
	expect("fs_place host=1 dev=%lu fs_type='tmpfs' fs_path=%s deleted=1", dev,
	       in_tmpfs("gone"));

	for (int i = 0; i < 2; i++) {
		const pid_t child = must(fork());

		if (child) {
			await_child(child);
			continue;
		}
		must(i ? unshare(CLONE_NEWNS) : chroot("jail"));
		CALL(openat, AT_FDCWD, i ? "jail/inside" : "/inside", O_RDONLY);
		expect("fs_place host=0 dev=%lu fs_type='tmpfs' fs_path=%s deleted=0", dev, inside);
		_exit(0);
	}
}

static void executed(void)
{
	const int script = make_file("script", 0), program = must(open("/proc/self/exe", O_RDONLY));
	char *identity = identity_of(script), *line = format("#!%s/interpreter\n", here);

	topic("exec_file");
	must(symlink(link_target("/proc/self/exe"), "interpreter"));
	must(write(script, line, strlen(line)));
	must(fchmod(script, 0755));
	close(script);
	step_begin();
	if (!must(fork()))
		_exit(execl("./script", "script", NULL));
	step_end("any", __LINE__, 0, wait(NULL));
	expect("fs_exec_file filename=%s loader=0 %s", in_here("script"), identity);
	expect("fs_exec_file filename=%s loader=0 %s", path_of(program), identity_of(program));
}

static int mount_id(const char *name)
{
	struct file_handle *handle = calloc(1, sizeof(*handle) + MAX_HANDLE_SZ);
	int id;

	handle->handle_bytes = MAX_HANDLE_SZ;
	must(name_to_handle_at(AT_FDCWD, name, handle, &id, 0));
	return id;
}

static void expect_attach(const char *point, const char *source, const char *root)
{
	expect("fs_attach id=%d filename=%s source='%s' host=1 dev=%lu fs_type='tmpfs' fs_path='%s'",
	       mount_id(point), in_here(point), source, device_of(point), root);
}

static void unmount(const char *point)
{
	const int id = mount_id(point);

	CALL(umount2, point, 0);
	expect("fs_detach id=%d", id);
}

static void mounted(void)
{
	int context, tree;

	topic("mount");
	must(mkdir("one", 0755));
	must(mkdir("two", 0755));
	CALL(mount, "scratch", "one", "tmpfs", 0L, NULL);
	expect("fs_mount source='scratch' fs_type='tmpfs'");
	expect_attach("one", "scratch", "/");
	must(mkdir("one/part", 0755));
	CALL(mount, "one/part", "two", NULL, (long)MS_BIND, NULL);
	expect("fs_mount source='one/part' fs_type=''");
	expect_attach("two", "scratch", "/part");
	FAIL(ENODEV, mount, NULL, "two", "nofs", 0L, NULL);
	expect("fs_mount source='' fs_type='nofs'");
	unmount("two");
	unmount("one");

	context = must(fsopen("tmpfs", 0));
	must(fsconfig(context, FSCONFIG_SET_STRING, "source", "newer", 0));
	must(fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0));
	tree = must(fsmount(context, 0, 0));
	CALL(move_mount, tree, "", AT_FDCWD, "two", MOVE_MOUNT_F_EMPTY_PATH);
	expect_attach("two", "newer", "/");
	close(tree);
	unmount("two");
}

static void asynchronous(void)
{
	static char buffer[4096];
	const int fd = make_file("aio", 0);
	aio_context_t context = 0;
	struct io_event done;

	must(syscall(SYS_io_setup, 1, &context));
	for (int write = 1; write >= 0; write--) {
		struct iocb request = {
			.aio_fildes = fd,
			.aio_lio_opcode = write ? IOCB_CMD_PWRITE : IOCB_CMD_PREAD,
			.aio_buf = (uintptr_t)buffer,
			.aio_nbytes = write ? 1000 : sizeof(buffer),
		}, *list = &request;

		must(syscall(SYS_io_submit, context, 1L, &list));
		must(syscall(SYS_io_getevents, context, 1L, 1L, &done, NULL));
		note("aio fd=%d write=%d %s ret=%lld", fd, write, identity_of(fd),
		     (long long)done.res);
	}
}

static long run(struct ring *ring, struct io_uring_sqe request)
{
	ring_submit(ring, request);
	return ring_reap(ring);
}

static void expect_moved(const char *event, int fd, long ret)
{
	expect("%s filename=%s pid=%d %s ret=%ld", event, path_of(fd), getpid(), identity_of(fd),
	       ret);
}

static void spliced(void)
{
	const int from = make_file("spliced", 70), grown = make_file("grown", 0);
	int first[2], second[2];
	struct ring ring;
	long ret;

	topic("uring");
	must(pipe(first));
	must(pipe(second));
	ring_open(&ring, 0);
	ret = STEP(run(&ring, REQUEST(IORING_OP_SPLICE, .fd = first[1], .off = -1, .len = 100,
				      .splice_fd_in = from)));
	expect_moved("fs_uring_read", from, ret);
	expect_moved("fs_uring_write", first[1], ret);
	ret = STEP(run(&ring, REQUEST(IORING_OP_TEE, .fd = second[1], .len = 30,
				      .splice_fd_in = first[0])));
	expect_moved("fs_uring_read", first[0], ret);
	expect_moved("fs_uring_write", second[1], ret);
	STEP(run(&ring, REQUEST(IORING_OP_FALLOCATE, .fd = grown, .addr = 8192)));
	expect_moved("fs_uring_write", grown, 0);
}

int main(int argc, char **argv __attribute__((unused)))
{
	/* As the script's interpreter. */
	if (argc > 1)
		return 0;
	here = getcwd(NULL, 0);
	resolved();
	placed();
	executed();
	mounted();
	asynchronous();
	spliced();
	return 0;
}
