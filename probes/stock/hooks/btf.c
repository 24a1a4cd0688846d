// SPDX-License-Identifier: GPL-2.0
/*
 * Most hooked functions are not in the kernel's headers, so the compiler cannot
 * check their parameters. The kernel's BTF functions are not exported, so this
 * reads the copy in sysfs. Its format is in Documentation/bpf/btf.rst.
 */
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/stringhash.h>
#include <linux/vmalloc.h>
#include <uapi/linux/btf.h>

#include "btf.h"

#define BTF_IN_SYSFS	"kernel/btf/vmlinux"
#define BUCKETS		SZ_16K

static struct {
	bool usable;
	struct btf_header *header;
	const char *strings;
	u32 nr_types;
	/* By id. Functions and structures are also chained by the hash of their names. */
	struct entry {
		const struct btf_type *type;
		u32 next;
	} *entries;
	u32 *buckets;
} btf __initdata;

static u32 __init kind_of(const struct btf_type *type)
{
	return BTF_INFO_KIND(type->info);
}

static const char *__init name_at(u32 offset)
{
	return offset < btf.header->str_len ? btf.strings + offset : "";
}

static u32 *__init bucket_of(const char *name)
{
	return &btf.buckets[hashlen_hash(hashlen_string(NULL, name)) % BUCKETS];
}

/* The bytes that follow @type, or a negative number if its kind is new to us. */
static long __init tail_size(const struct btf_type *type)
{
	long count = BTF_INFO_VLEN(type->info);

	switch (kind_of(type)) {
	case BTF_KIND_INT:
	case BTF_KIND_VAR:
	case BTF_KIND_DECL_TAG:
		return sizeof(u32);
	case BTF_KIND_ARRAY:
		return sizeof(struct btf_array);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		return count * sizeof(struct btf_member);
	case BTF_KIND_ENUM:
		return count * sizeof(struct btf_enum);
	case BTF_KIND_ENUM64:
		return count * sizeof(struct btf_enum64);
	case BTF_KIND_FUNC_PROTO:
		return count * sizeof(struct btf_param);
	case BTF_KIND_DATASEC:
		return count * sizeof(struct btf_var_secinfo);
	default:
		return kind_of(type) <= BTF_KIND_ENUM64 ? 0 : -1;
	}
}

static bool __init index_types(size_t size)
{
	const struct btf_header *header = btf.header;
	const void *at, *end;
	u32 *bucket;

	if (size < sizeof(*header) || header->magic != BTF_MAGIC ||
	    (u64)header->hdr_len + header->type_off + header->type_len > size ||
	    (u64)header->hdr_len + header->str_off + header->str_len > size)
		return false;
	btf.strings = (const char *)header + header->hdr_len + header->str_off;
	at = (const void *)header + header->hdr_len + header->type_off;
	end = at + header->type_len;

	btf.entries = vcalloc(header->type_len / sizeof(struct btf_type) + 1, sizeof(*btf.entries));
	btf.buckets = vcalloc(BUCKETS, sizeof(*btf.buckets));
	if (!btf.entries || !btf.buckets)
		return false;

	while (at + sizeof(struct btf_type) <= end) {
		const struct btf_type *type = at;
		u32 id = ++btf.nr_types;

		if (tail_size(type) < 0)
			return false;
		at += sizeof(*type) + tail_size(type);
		btf.entries[id].type = type;
		if (kind_of(type) == BTF_KIND_FUNC || kind_of(type) == BTF_KIND_STRUCT) {
			bucket = bucket_of(name_at(type->name_off));
			btf.entries[id].next = *bucket;
			*bucket = id;
		}
	}
	return at == end;
}

/* Through a mount of our own, as the module may load before /sys is there. */
static struct file *__init open_in_sysfs(const char *name)
{
	struct file_system_type *sysfs = get_fs_type("sysfs");
	struct vfsmount *mount = sysfs ? kern_mount(sysfs) : ERR_PTR(-ENODEV);
	struct file *file;

	if (IS_ERR(mount))
		return ERR_CAST(mount);
	file = file_open_root_mnt(mount, name, O_RDONLY, 0);
	kern_unmount(mount);
	return file;
}

void __init ltt_btf_open(void)
{
	struct file *file = open_in_sysfs(BTF_IN_SYSFS);
	loff_t size, done = 0;

	if (IS_ERR(file))
		return;
	size = i_size_read(file_inode(file));
	/* One byte more, so that the last string surely ends. */
	btf.header = vzalloc(size + 1);
	while (btf.header && done < size &&
	       kernel_read(file, (void *)btf.header + done, size - done, &done) > 0)
		;
	filp_close(file, NULL);
	btf.usable = btf.header && index_types(done);
}

void __init ltt_btf_close(void)
{
	vfree(btf.buckets);
	vfree(btf.entries);
	vfree(btf.header);
}

static const struct btf_type *__init find(const char *name, u32 kind)
{
	const struct btf_type *type;
	u32 id;

	for (id = btf.usable ? *bucket_of(name) : 0; id; id = btf.entries[id].next) {
		type = btf.entries[id].type;
		if (kind_of(type) == kind && !strcmp(name_at(type->name_off), name))
			return type;
	}
	return NULL;
}

/* Without typedefs and qualifiers. Void is a type of kind 0. */
static const struct btf_type *__init plain_type(u32 id)
{
	static const struct btf_type none __initconst;
	const struct btf_type *type;

	for (; id && id <= btf.nr_types; id = type->type) {
		type = btf.entries[id].type;
		switch (kind_of(type)) {
		case BTF_KIND_TYPEDEF:
		case BTF_KIND_CONST:
		case BTF_KIND_VOLATILE:
		case BTF_KIND_RESTRICT:
		case BTF_KIND_TYPE_TAG:
			break;
		default:
			return type;
		}
	}
	return &none;
}

static bool __init is_word(const char *word, size_t length, const char *text)
{
	return strlen(text) == length && !memcmp(word, text, length);
}

static bool __init parameter_fits(const struct btf_type *type, const char *word, size_t length)
{
	if (is_word(word, length, "int"))
		return kind_of(type) == BTF_KIND_INT || kind_of(type) == BTF_KIND_ENUM;
	return kind_of(type) == BTF_KIND_PTR &&
	       (is_word(word, length, "*") ||
		is_word(word, length, name_at(plain_type(type->type)->name_off)));
}

bool __init ltt_btf_fits(const char *function, const char *parameters)
{
	const struct btf_type *type = find(function, BTF_KIND_FUNC);
	const struct btf_param *parameter;
	size_t length;
	u32 left;

	if (!type)
		return true;
	type = plain_type(type->type);
	parameter = (const void *)(type + 1);
	for (left = BTF_INFO_VLEN(type->info); *parameters; left--, parameter++) {
		length = strcspn(parameters, ",");
		if (!left || !parameter_fits(plain_type(parameter->type), parameters, length))
			return false;
		parameters += length + !!parameters[length];
	}
	return true;
}

/* 0 for a kind that no look-up asks for. */
static size_t __init size_of(const struct btf_type *type)
{
	if (kind_of(type) == BTF_KIND_PTR)
		return sizeof(void *);
	return kind_of(type) == BTF_KIND_INT || kind_of(type) == BTF_KIND_STRUCT ? type->size : 0;
}

int __init ltt_btf_offset(const char *structure, const char *name, size_t size)
{
	const struct btf_type *type = find(structure, BTF_KIND_STRUCT), *of;
	const struct btf_member *member;
	u32 left;

	if (!type)
		return -ENOENT;
	member = (const void *)(type + 1);
	for (left = BTF_INFO_VLEN(type->info); left; left--, member++) {
		of = plain_type(member->type);
		if (!strcmp(name_at(member->name_off), name) && size_of(of) == size)
			return BTF_MEMBER_BIT_OFFSET(member->offset) / BITS_PER_BYTE;
	}
	return -ENOENT;
}
