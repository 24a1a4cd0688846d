// SPDX-License-Identifier: GPL-2.0
/*
 * hot shares | naps | kernel | names | plugin FILE... | jit
 *
 * Work whose functions and proportions are known. It prints what it measured, as "NAME NS".
 * Tests also build it as a dynamic program, and with PLUGIN=NAME as a library.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART	__attribute__((noinline, noclone))

static long long read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Returns the time that it ran. Few of its instructions are in the calls. */
static inline __attribute__((always_inline)) long long spin(long ms)
{
	const long long begin = read_clock(CLOCK_THREAD_CPUTIME_ID);
	long long ran;

	do {
		for (int i = 0; i < 1000000; i++)
			asm volatile("" : "+r" (i));
		ran = read_clock(CLOCK_THREAD_CPUTIME_ID) - begin;
	} while (ran < ms * 1000000);
	return ran;
}

#ifdef PLUGIN

long long PLUGIN(void);
long long PLUGIN(void)
{
	return spin(300);
}

#else

static long long times[3];

#define SPINNER(name, index, ms)	\
	static APART void name(void) { times[index] += spin(ms); }

SPINNER(heavy, 0, 60)
SPINNER(medium, 1, 30)
SPINNER(light, 2, 10)

static APART void two_of_them(void)
{
	medium();
	light();
	asm volatile("");
}

static void shares(void)
{
	for (int round = 0; round < 20; round++) {
		heavy();
		two_of_them();
	}
	printf("heavy %lld\nmedium %lld\nlight %lld\n", times[0], times[1], times[2]);
}

#define NAPPER(name, ms)							\
	static APART void name(void)						\
	{									\
		const long long begin = read_clock(CLOCK_MONOTONIC);		\
										\
		usleep(1000 * (ms));						\
		printf(#name " %lld\n", read_clock(CLOCK_MONOTONIC) - begin);	\
	}

NAPPER(long_nap, 900)
NAPPER(short_nap, 300)

static APART void read_random_bytes(void)
{
	const long long begin = read_clock(CLOCK_THREAD_CPUTIME_ID);
	const int fd = open("/dev/urandom", O_RDONLY);
	static char bytes[1 << 18];

	while (read_clock(CLOCK_THREAD_CPUTIME_ID) - begin < 700000000)
		if (read(fd, bytes, sizeof(bytes)) < 0)
			err(1, "read");
}

/* As g++ and rustc name them. Were they equal, the compiler would make them one. */
#define MANGLED(name, symbol, ms)		\
	static APART void name(void) asm(symbol);	\
	SPINNER(name, 0, ms)

MANGLED(in_cpp, "_ZN4shop4Cart5totalEi", 150)
MANGLED(in_rust, "_RNvNtCs1234_4shop4cart5total", 151)
MANGLED(in_old_rust, "_ZN4shop4cart3add17h0123456789abcdefE", 152)

static void run_plugins(char **files)
{
#ifdef DYNAMIC
	for (; *files; files++) {
		void *plugin = dlopen(*files, RTLD_NOW);
		long long (*run)(void) = plugin ? dlsym(plugin, basename(*files)) : NULL;

		if (!run)
			errx(1, "%s", dlerror());
		printf("%s %lld\n", basename(*files), (long long)(size_t)run);
		run();
		dlclose(plugin);
	}
#else
	errx(1, "a static program cannot load %s", *files);
#endif
}

/* Copies of one loop, the second of which the map gives two names. */
static APART void run_compiled_code(void)
{
#ifdef __x86_64__
	/* push %rbp; mov %rsp, %rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
	static const unsigned char loop[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), name[32];
	FILE *map;

	snprintf(name, sizeof(name), "/tmp/perf-%d.map", getpid());
	map = fopen(name, "w");
	if (!map || code == MAP_FAILED)
		err(1, "%s", name);
	fprintf(map, "%lx 40 JS:*sum; <b>&\033[1m\n%lx 40 first\n%lx 20 second\n",
		(long)code, (long)code + 64, (long)code + 64);
	fclose(map);
	for (int at = 0; at <= 64; at += 64) {
		const long long begin = read_clock(CLOCK_THREAD_CPUTIME_ID);

		memcpy(code + at, loop, sizeof(loop));
		while (read_clock(CLOCK_THREAD_CPUTIME_ID) - begin < 200000000)
			((void (*)(long))(code + at))(1000000);
	}
#else
	errx(1, "it has no code for this machine");
#endif
}

int main(int argc, char **argv)
{
	const char *work = argc > 1 ? argv[1] : "";

	if (!strcmp(work, "shares")) {
		shares();
	} else if (!strcmp(work, "naps")) {
		long_nap();
		short_nap();
	} else if (!strcmp(work, "kernel")) {
		read_random_bytes();
	} else if (!strcmp(work, "names")) {
		in_cpp();
		in_rust();
		in_old_rust();
	} else if (!strcmp(work, "plugin")) {
		run_plugins(argv + 2);
	} else if (!strcmp(work, "jit")) {
		run_compiled_code();
	} else {
		errx(2, "unknown work '%s'", work);
	}
	return 0;
}

#endif /* PLUGIN */
