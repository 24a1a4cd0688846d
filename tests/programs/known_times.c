// SPDX-License-Identifier: GPL-2.0
/*
 * Spends known amounts of time, for a guest in which a nanosecond is an
 * instruction. Each phase prints a line of JSON: its name, when it began and
 * ended, and what the program or the kernel knows of it.
 */
#include <arpa/inet.h>
#include <sys/mman.h>

#include "truth.h"

#define BURSTS		1000
#define BURST_LOOPS	25000
#define TOUCHED		(128L << 20)
#define DATAGRAMS	2000
#define CALLS		20000
#define CHATTER_LOOPS	498

static void report(const char *phase, long long begin, long long end, const char *facts)
{
	note("{\"phase\": \"%s\", \"tid\": %d, \"begin\": %lld, \"end\": %lld%s}",
	     phase, gettid(), begin, end, facts);
}

/* Each burst is far shorter than a tick, so sampling would miss them. */
static void bursts(void)
{
	long long begin = now();

	for (int i = 0; i < BURSTS; i++) {
		spin(BURST_LOOPS);
		syscall(SYS_getppid);
		if (i % 4 == 0)
			usleep(300);
	}
	report("bursts", begin, now(), format(", \"instructions\": %d", 2 * BURSTS * BURST_LOOPS));
}

/* A call every thousand instructions, four of which make the call. */
static void chatter(void)
{
	long long begin = now();

	for (int i = 0; i < CALLS; i++) {
		spin(CHATTER_LOOPS);
		call_repeatedly(1);
	}
	report("chatter", begin, now(),
	       format(", \"instructions\": %d", CALLS * (2 * CHATTER_LOOPS + 4)));
}

static long long cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long run_delay(void)
{
	return atoll(strchr(read_text("/proc/thread-self/schedstat"), ' '));
}

/* The delay at @time and @cpu. A wait between the readings would count on one side only. */
static long long run_delay_at(long long *time, long long *cpu)
{
	long long delay;

	do {
		delay = run_delay();
		*time = now();
		*cpu = cpu_time();
	} while (run_delay() != delay);
	return delay;
}

static void *compete(void *unused)
{
	long long begin, end, first_cpu, cpu, delay = run_delay_at(&begin, &first_cpu);

	for (int i = 0; i < 100; i++) {
		spin(200000);
		close(open("/dev/null", O_RDONLY));
		if (i % 10 == 0)
			usleep(1000);
	}
	delay = run_delay_at(&end, &cpu) - delay;
	cpu -= first_cpu;
	report("compete", begin, end, format(", \"cpu\": %lld, \"delay\": %lld", cpu, delay));
	return unused;
}

static void touch(void)
{
	volatile char *memory = mmap(NULL, TOUCHED, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long long begin;

	must(memory);
	/* A fault for each page. This fails, harmlessly, where there are no huge pages. */
	madvise((void *)memory, TOUCHED, MADV_NOHUGEPAGE);
	begin = now();
	for (long offset = 0; offset < TOUCHED; offset += PAGE)
		memory[offset] = 1;
	report("touch", begin, now(), format(", \"faults\": %ld", TOUCHED / PAGE));
}

static void loopback(void)
{
	struct sockaddr_in address = { AF_INET, htons(7001), { htonl(INADDR_LOOPBACK) }, { 0 } };
	int fd = must(socket(AF_INET, SOCK_DGRAM, 0));
	long long begin;
	char byte = 0;

	must(bind(fd, (void *)&address, sizeof(address)));
	must(connect(fd, (void *)&address, sizeof(address)));
	begin = now();
	for (int i = 0; i < DATAGRAMS; i++) {
		must(send(fd, &byte, 1, 0));
		must(recv(fd, &byte, 1, 0));
	}
	report("loopback", begin, now(), "");
}

/* Four instructions a call in user mode; any more user time is bias. */
static void bare_calls(void)
{
	long long begin = now();

	call_repeatedly(CALLS);
	report("calls", begin, now(),
	       format(", \"calls\": %d, \"instructions\": %d", CALLS, 4 * CALLS));
}

int main(void)
{
	pthread_t rival;

	bursts();
	chatter();
	rival = start_thread(compete, NULL);
	compete(NULL);
	pthread_join(rival, NULL);
	touch();
	loopback();
	bare_calls();
	return 0;
}
