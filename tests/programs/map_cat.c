// SPDX-License-Identifier: GPL-2.0
/*
 * map_cat FILE
 *
 * Print a file by way of mmap(). In the directory that a guest shares with its
 * host, read() costs a request for each page, and a mapping reads ahead.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

int main(int argc, char **argv)
{
	struct stat file;
	void *data;
	int fd;

	if (argc != 2)
		errx(2, "name a file");
	fd = open(argv[1], O_RDONLY);
	if (fd < 0 || fstat(fd, &file))
		err(1, "%s", argv[1]);
	data = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		err(1, "%s", argv[1]);
	if (!fwrite(data, file.st_size, 1, stdout) || fflush(stdout))
		err(1, "standard output");
	return 0;
}
