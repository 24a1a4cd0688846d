// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a root, a namespace and ids of its own, holds a connection, a deleted file and
 * mappings, closes descriptor 3 to say so, and sleeps. On SIGUSR1 it uses them, and exits.
 */
#include <sys/mman.h>

#include "addresses.h"

static char *map_file(const char *name, int prot, int flags)
{
	const int fd = make_file(name, 1);
	char *start = (char *)must((long)mmap(NULL, 1, prot, flags, fd, 0));

	close(fd);
	return start;
}

int main(void)
{
	const int server = must(socket(AF_INET, SOCK_STREAM, 0));
	const int client = must(socket(AF_INET, SOCK_STREAM, 0));
	struct address address = loopback(AF_INET, 0);
	static const char message[77] = "";
	char *stored, *protected, *private;
	int gone, number;
	sigset_t wanted;

	must(bind(server, &address.any, address.size));
	must(listen(server, 1));
	address = address_of(server);
	must(connect(client, &address.any, address.size));
	note("connected ino=%lu port=%d peer_port=%d", ino_of(client),
	     ntohs(address_of(client).in.sin_port), ntohs(address.in.sin_port));

	must(fchdir(make_directory("jail")));
	must(chmod(".", 0777));
	gone = make_file("gone", 0);
	must(unlink("gone"));
	stored = map_file("stored", PROT_READ | PROT_WRITE, MAP_SHARED);
	protected = map_file("protected", PROT_READ, MAP_SHARED);
	private = map_file("private", PROT_READ | PROT_WRITE, MAP_PRIVATE);
	map_file("unchanged", PROT_READ, MAP_SHARED);
	must(unshare(CLONE_NEWUTS));
	must(chroot("."));
	must(setresgid(4, 5, 6));
	must(setresuid(1, 2, 0));
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGUSR1);
	sigprocmask(SIG_BLOCK, &wanted, NULL);
	close(3);

	sigwait(&wanted, &number);
	must(write(client, message, sizeof(message)));
	must(write(gone, "12345", 5));
	must(mprotect(protected, 1, PROT_WRITE));
	*stored = 1;
	*protected = 1;
	*private = 1;
	close(make_file("/made", 0));
	return access("/absent", F_OK) + access("absent", F_OK) != -2;
}
