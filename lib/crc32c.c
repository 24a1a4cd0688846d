// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <pthread.h>
#include <string.h>

#include "crc32c.h"

/* In a polynomial, the highest bit is the coefficient of x^0. */
#define POLYNOMIAL	0x82f63b78U
#define ONE		0x80000000U
#define WORD		sizeof(uint64_t)

static uint32_t times_x(uint32_t value)
{
	return value >> 1 ^ (value & 1 ? POLYNOMIAL : 0);
}

static uint64_t word_at(const unsigned char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, WORD);
	return le64toh(word);
}

/* tables[N][B] is the remainder of the byte B when N more bytes follow it. */
static uint32_t tables[WORD][256];

static void fill_tables(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t value = byte;

		for (size_t bit = 0; bit < 8 * WORD; bit++) {
			value = times_x(value);
			tables[bit / 8][byte] = value;
		}
	}
}

uint32_t crc32c_by_table(const void *data, size_t size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const unsigned char *at = data;
	uint32_t crc = UINT32_MAX;

	pthread_once(&once, fill_tables);
	for (; size >= WORD; at += WORD, size -= WORD) {
		const uint64_t word = word_at(at) ^ crc;

		crc = 0;
#pragma GCC unroll 8
		for (size_t i = 0; i < WORD; i++)
			crc ^= tables[WORD - 1 - i][word >> 8 * i & 0xff];
	}
	for (; size; at++, size--)
		crc = crc >> 8 ^ tables[0][(crc ^ *at) & 0xff];
	return ~crc;
}

#if defined(__x86_64__)
#define WITH_INSTRUCTION	__attribute__((target("sse4.2")))
#define has_instruction()	__builtin_cpu_supports("sse4.2")
#define add_word		__builtin_ia32_crc32di
#define add_byte		__builtin_ia32_crc32qi
#elif defined(__aarch64__) && !defined(__clang__)
#include <arm_acle.h>
#include <sys/auxv.h>
#define WITH_INSTRUCTION	__attribute__((target("+crc")))
#define has_instruction()	(getauxval(AT_HWCAP) & HWCAP_CRC32)
#define add_word		__crc32cd
#define add_byte		__crc32cb
#endif

#ifdef WITH_INSTRUCTION
/* The instruction takes three cycles, but one can start in each. So three lanes run at once. */
#define LANE		((size_t)8192)
/* x to the power of the number of bits in a lane. */
#define LANE_SHIFT	0x28461564U

static uint32_t shift_by_lane(uint32_t value)
{
	uint32_t product = 0;

	for (uint32_t bit = ONE; bit; bit >>= 1, value = times_x(value))
		product ^= LANE_SHIFT & bit ? value : 0;
	return product;
}

static WITH_INSTRUCTION uint32_t by_instruction(const unsigned char *at, size_t size)
{
	uint64_t crc = UINT32_MAX;

	for (; size >= 3 * LANE; at += 3 * LANE, size -= 3 * LANE) {
		uint64_t second = 0, third = 0;

#pragma GCC unroll 8
		for (const unsigned char *word = at; word < at + LANE; word += WORD) {
			crc = add_word(crc, word_at(word));
			second = add_word(second, word_at(word + LANE));
			third = add_word(third, word_at(word + 2 * LANE));
		}
		crc = shift_by_lane(shift_by_lane(crc) ^ second) ^ third;
	}
#pragma GCC unroll 8
	for (; size >= WORD; at += WORD, size -= WORD)
		crc = add_word(crc, word_at(at));
	for (; size; at++, size--)
		crc = add_byte(crc, *at);
	return ~crc;
}
#endif

uint32_t crc32c(const void *data, size_t size)
{
#ifdef WITH_INSTRUCTION
	if (has_instruction())
		return by_instruction(data, size);
#endif
	return crc32c_by_table(data, size);
}
