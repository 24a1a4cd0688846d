// SPDX-License-Identifier: GPL-2.0
/*
 * mode_changes FILE
 *
 * Leaves user mode in every way but a plain syscall. Looking at FILE must make
 * a device interrupt.
 */
#include <linux/membarrier.h>
#include <setjmp.h>
#include <sys/mman.h>

#include "addresses.h"
#include "irqs.h"

#define TRACED	__attribute__((noipa))

static TRACED long load(volatile char *address)
{
	return *address;
}

static TRACED long store(volatile char *address)
{
	return *address = 1;
}

static TRACED long trap(void)
{
	asm volatile(ILLEGAL_INSTRUCTION);
	return 0;
}

static sigjmp_buf after_trap;

static TRACED void handler(int sig)
{
	if (sig == SIGILL)
		siglongjmp(after_trap, 1);
}

static long survive_trap(void)
{
	return sigsetjmp(after_trap, 1) ? 0 : trap();
}

static char *fresh_memory(void)
{
	char *page = (char *)must(mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	return page + 123;
}

static void faults(void)
{
	char *memory = fresh_memory(), *buffer = fresh_memory();
	int zeroes = must(open("/dev/zero", O_RDONLY));

	note("memory user=%lu kernel=%lu", (unsigned long)memory, (unsigned long)buffer);
	topic("load");
	STEP(load(memory));
	topic("store");
	STEP(store(memory));
	topic("kernel_fault");
	CALL(read, zeroes, buffer, 1);
}

static void traps(void)
{
	struct sigaction action = { .sa_handler = handler };
	pid_t pid = getpid();

	must(sigaction(SIGILL, &action, NULL));
	must(sigaction(SIGUSR1, &action, NULL));
	topic("trap");
	STEP(survive_trap());
	topic("return_work");
	STEP(syscall(SYS_tkill, pid, SIGUSR1));
}

static void note_counts(const char *name)
{
	long long begin = now();
	char *text = read_text(format("/proc/%s", name));

	note("%s begin=%lld end=%lld text=%s", name, begin, now(), quote(text));
}

static volatile bool spinning, done;

static void *keep_busy(void *unused)
{
	pin_to(1);
	for (spinning = true; !done;)
		;
	return unused;
}

static void interrupts(const char *file)
{
	struct address nobody = loopback(AF_INET, 9);
	int udp = must(socket(AF_INET, SOCK_DGRAM, 0)), i;
	struct stat status;
	pthread_t spinner;

	must(syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0));
	pin_to(0);
	note_irqs("irq_before");
	note_counts("interrupts");
	note_counts("softirqs");

	spinner = start_thread(keep_busy, NULL);
	while (!spinning)
		usleep(1000);
	for (i = 0; i < 30; i++) {
		/* An IPI for the spinner's CPU. */
		must(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0));
		must(sendto(udp, "", 1, 0, &nobody.any, nobody.size));
		must(stat(file, &status));
		usleep(4000);
	}
	/* Two threads on one CPU are rescheduled by IPI. */
	for (i = 0; i < 10; i++)
		pin_to(i % 2);
	done = true;
	pthread_join(spinner, NULL);

	note_counts("softirqs");
	note_counts("interrupts");
	note_irqs("irq_after");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: mode_changes FILE");
	faults();
	traps();
	interrupts(argv[1]);
	return 0;
}
