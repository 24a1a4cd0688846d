// SPDX-License-Identifier: GPL-2.0
/*
 * A little of everything that lttreport reports on, in the current directory.
 * Prints, as lines of "NAME NUMBER", what the tests could not know beforehand.
 */
#include <arpa/inet.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>

#include "ring.h"

#define HOSTILE_NAME	"a\"b\\c\n\033[31m<img src=x onerror=alert(1)>\xff\xe2\x80\xae."
#define HOSTILE_COMM	"</script>\033\"\xfe"

static char buffer[4096];

static void use_files(void)
{
	int dir = make_directory("dir"), in, out;

	out = must(openat(dir, "data", O_WRONLY | O_CREAT, 0640));
	for (int i = 0; i < 3; i++)
		must(write(out, buffer, 1000));
	close(out);

	/* "link/.." is dir, so this is dir/data, and not the file named data here. */
	must(mkdir("dir/sub", 0755));
	must(symlink("dir/sub", "link"));
	in = must(open("link/../data", O_RDONLY | O_CLOEXEC));
	must(read(must(dup(in)), buffer, 700));
	access("link/../absent", R_OK);

	out = must(open("copy", O_WRONLY | O_CREAT, 0600));
	must(sendfile(out, in, NULL, 300));
	must(rename("copy", "moved"));
	must(unlink("moved"));

	must(chdir("dir/sub"));
	open("../missing", O_RDONLY);
	must(chdir("../.."));
	must(rename("dir", "renamed"));
	openat(dir, "gone", O_RDONLY);

	must(write(make_file(HOSTILE_NAME, 0), buffer, 5));
}

static void use_uring(void)
{
	int fd = make_file("ring", 0);
	struct ring ring;

	ring_open(&ring, 0);
	ring_submit(&ring,
		    REQUEST(IORING_OP_WRITE, .fd = fd, .addr = (uintptr_t)buffer, .len = 123));
	must(ring_reap(&ring));
	ring_close(&ring);
}

/* Flags whose values differ among architectures, and an address that may have its top bit. */
static void use_constants(void)
{
	open("flagged", O_RDONLY | O_DIRECT | O_DIRECTORY | O_NOFOLLOW);
	note("largefile %d", FORCED_O_LARGEFILE | O_LARGEFILE);
	note("mapped %lu", must(mmap(NULL, 12345, PROT_READ,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_LOCKED, -1, 0)));
}

static void use_sockets(void)
{
	struct sockaddr_in address = { AF_INET, htons(7002), { htonl(INADDR_LOOPBACK) }, { 0 } };
	int listener = must(socket(AF_INET, SOCK_STREAM, 0));
	int client = must(socket(AF_INET, SOCK_STREAM, 0)), server;

	must(bind(listener, (void *)&address, sizeof(address)));
	must(listen(listener, 1));
	must(connect(client, (void *)&address, sizeof(address)));
	server = must(accept(listener, NULL, NULL));
	must(write(client, buffer, 100));
	must(send(client, buffer, 11, 0));
	must(recv(server, buffer, 111, MSG_PEEK | MSG_WAITALL));
	must(read(server, buffer, 50));
	must(recv(server, buffer, 61, 0));
	close(client);
	close(server);
}

static void stall(void)
{
	int ends[2];
	pid_t waker;

	must(pipe(ends));
	waker = must(fork());
	if (!waker) {
		await_blocked(getppid(), SYS_read);
		usleep(200000);
		_exit(write(ends[1], "x", 1) != 1);
	}
	must(read(ends[0], buffer, 1));
	await_child(waker);
	note("waker %d\npipe %lu", waker, ino_of(ends[0]));
}

static void *exec_again(void *self)
{
	execl(self, "errands", "second thread", "", NULL);
	err(1, "exec");
}

static pid_t fork_as(pid_t pid)
{
	struct clone_args args = {
		.exit_signal = SIGCHLD,
		.set_tid = (unsigned long)&pid,
		.set_tid_size = 1,
	};

	return must(syscall(SYS_clone3, &args, sizeof(args)));
}

static void lives(char *self)
{
	pid_t child = must(fork()), again;

	if (!child)
		pause();
	kill(child, SIGTERM);
	await_child(child);
	note("victim %d", child);

	child = must(fork());
	if (!child)
		*(volatile char *)mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
	await_child(child);
	note("crasher %d", child);

	child = must(fork());
	if (!child) {
		start_thread(exec_again, self);
		pause();
	}
	await_child(child);
	note("execer %d", child);

	child = must(fork());
	if (!child)
		_exit(1);
	await_child(child);
	again = fork_as(child);
	if (!again) {
		prctl(PR_SET_NAME, HOSTILE_COMM);
		usleep(1000);
		_exit(2);
	}
	await_child(again);
	note("first %d\nsecond %d", child, again);
}

int main(int argc, char **argv)
{
	static const struct gate gates[] = { GATES };
	const struct gate *last = &gates[ARRAY_SIZE(gates) - 1];
	unsigned long ip;

	if (argc > 1 && !strcmp(argv[1], "second thread"))
		return 7;
	note("pid %d", getpid());
	use_files();
	use_constants();
	use_sockets();
	stall();
	lives(link_target("/proc/self/exe"));
	/* Last, since a ring that is being torn down interrupts other calls. */
	use_uring();

	/* Of another ABI, if the process can use one. */
	return last->call(last->getpid, (long[6]) { }, &ip) != getpid();
}
