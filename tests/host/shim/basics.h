/* SPDX-License-Identifier: GPL-2.0 */
/* Types, arithmetic, strings and memory. */

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __uint128_t u128;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;
typedef s64 ktime_t;
typedef u16 umode_t;
typedef struct { u8 b[16]; } uuid_t;
typedef int atomic_t;

#define __exit			__maybe_unused
#define __force
#define __init
#define __initconst
#define __initdata
#define __noclone		__attribute__((noclone))
#define __percpu
#define __read_mostly
#define __ro_after_init
#define __user
#define ____cacheline_aligned	__attribute__((aligned(64)))
#define __cleanup(function)	__attribute__((cleanup(function)))
#define __maybe_unused		__attribute__((unused))
#define noinline		__attribute__((__noinline__))
#define likely(condition)	__builtin_expect(!!(condition), 1)
#define unlikely(condition)	__builtin_expect(!!(condition), 0)
#define PARAMS(...)		__VA_ARGS__

/* An option that is not defined is left as its own name. */
#define HOST_TEXT(word)		#word
#define IS_ENABLED(option)	(sizeof(HOST_TEXT(option)) == sizeof("1"))

#define module_init(function)	int (*const host_module_init)(void) = function
#define module_exit(function)
#define module_param_array(...)
#define MODULE_PARM_DESC(name, text)
#define MODULE_DESCRIPTION(text)
#define MODULE_LICENSE(text)
extern int (*const host_module_init)(void);

#define WARN_ON(condition)	({ assert(!(condition)); false; })
#define WARN_ON_ONCE		WARN_ON
#define WARN(condition, ...)						\
	({ (condition) ? (fprintf(stderr, __VA_ARGS__), abort()) : (void)0; false; })

#define ERESTARTSYS		512
#define ERR_PTR(error)		((void *)(long)(error))
#define PTR_ERR(pointer)	((long)(pointer))
#define IS_ERR_VALUE(value)	((unsigned long)(value) > -4096UL)
#define IS_ERR			IS_ERR_VALUE
#define IS_ERR_OR_NULL(pointer)	(!(pointer) || IS_ERR(pointer))
#define ZERO_SIZE_PTR		((void *)16)

#define BITS_PER_BYTE		8
#define BITS_PER_LONG		64
#define PAGE_SHIFT		12
#define SZ_128K			(128 << 10)
#define SZ_256K			(256 << 10)
#define U8_MAX			UINT8_MAX
#define U16_MAX			UINT16_MAX
#define U32_MAX			UINT32_MAX
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BIT(n)			(1UL << (n))
#define BIT_ULL(n)		(1ULL << (n))
#define BITS_PER_TYPE(type)	(sizeof(type) * BITS_PER_BYTE)
#define GENMASK(high, low)	((2UL << (high)) - BIT(low))
#define IS_ALIGNED(n, unit)	((n) % (unit) == 0)
#define is_signed_type(type)	((type)-1 < (type)1)
#define min(a, b)	({ __auto_type __a = (a); __auto_type __b = (b); __a < __b ? __a : __b; })
#define max(a, b)	({ __auto_type __c = (a); __auto_type __d = (b); __c > __d ? __c : __d; })
#define min_t(type, a, b) min((type)(a), (type)(b))
#define container_of(p, type, member)		((type *)((void *)(p) - offsetof(type, member)))
#define OPTIMIZER_HIDE_VAR(variable)		((void)(variable))
#define array_index_nospec(index, size)		(index)
#define u64_to_user_ptr(value)			((void *)(value))

#define DECLARE_BITMAP(name, bits)	unsigned long name[((bits) + 63) / 64]
#define test_bit(n, map)		((bool)((map)[(n) / 64] & BIT((n) % 64)))
#define set_bit(n, map)			((map)[(n) / 64] |= BIT((n) % 64))
#define __clear_bit(n, map)		((map)[(n) / 64] &= ~BIT((n) % 64))
#define assign_bit(n, map, value)	((value) ? set_bit(n, map) : __clear_bit(n, map))
#define __set_bit			set_bit
#define bitmap_copy(to, from, bits)	memcpy(to, from, (bits) / BITS_PER_BYTE)
#define for_each_set_bit(n, map, bits)					\
	for (n = 0; (n = find_next_bit(map, bits, n)) < (bits); n++)

static inline unsigned int find_next_bit(const unsigned long *map, unsigned int bits,
					 unsigned int n)
{
	while (n < bits && !test_bit(n, map))
		n++;
	return n;
}

static inline void bitmap_and(unsigned long *to, const unsigned long *a, const unsigned long *b,
			      unsigned int bits)
{
	for (unsigned int i = 0; i < bits / 64; i++)
		to[i] = a[i] & b[i];
}

/* Only the index for memory dumps is kept in lists, and that is left out. */
struct list_head { };
struct hlist_node { };
#define LIST_HEAD(name)		struct list_head name
#define INIT_LIST_HEAD(list)
#define list_splice(from, to)

/* Little-endian. */
struct word_at_a_time { };
#define WORD_AT_A_TIME_CONSTANTS	{ }
#define has_zero(word, zeroes, constants)				\
	((void)(constants), *(zeroes) = ((word) - ~0UL / 255) & ~(word) & ~0UL / 255 << 7)
#define prep_zero_mask(word, zeroes, constants)	(zeroes)
#define create_zero_mask(zeroes)	(zeroes)
#define zero_bytemask(mask)		(((mask) ^ ((mask) - 1)) >> 8)
#define find_zero(mask)			(__builtin_ctzl(mask) / BITS_PER_BYTE)

/* It reads past a string's end on purpose, and KASAN does not see it either. */
static inline __attribute__((no_sanitize("address", "alignment")))
unsigned long load_unaligned_zeropad(const void *from)
{
	return *(const unsigned long *)from;
}

#define put_unaligned(value, to)					\
	({ typeof(*(to)) __v = (value); host_step(); memcpy((void *)(to), &__v, sizeof(__v)); })

#define get_unaligned(from)						\
	({ typeof(*(from)) __w; memcpy(&__w, (void *)(from), sizeof(__w)); __w; })

ssize_t strscpy(char *to, const char *from, size_t size);
void *memchr_inv(const void *bytes, int value, size_t size);

struct seq_buf {
	char *text;
	size_t size, len;
};

#define seq_buf_init(buf, memory, capacity)	(*(buf) = (struct seq_buf){ memory, capacity })
#define seq_buf_has_overflowed(buf)		((buf)->len >= (buf)->size)
#define seq_buf_used(buf)			((buf)->len)
void seq_buf_printf(struct seq_buf *buf, const char *format, ...);

/* Memory that the kernel would not have cleared is filled with this. */
extern u8 host_poison;
void *host_alloc(size_t size, u8 fill);

#define vmalloc(size)			host_alloc(size, host_poison)
#define vzalloc(size)			host_alloc(size, 0)
#define kvmalloc(size, flags)		vmalloc(size)
#define kzalloc(size, flags)		vzalloc(size)
#define kfree				free
#define kvfree				free
#define vfree				free
#define __free(how)			__cleanup(host_free_variable)
#define totalram_pages()		BIT(20)
#define si_mem_available()		BIT(20)

static inline void host_free_variable(void *variable)
{
	free(*(void **)variable);
}

unsigned long copy_to_user(void *to, const void *from, size_t size);
