// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME	1
/* Distributions differ on where it is. */
#if __has_include("libiberty/demangle.h")
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "binary.h"

struct function {
	u64 start, size;
	const char *name;
	int rank;		/* among aliases; the lowest is shown */
};

struct binary {
	Dwfl_Callbacks callbacks;
	char *debug_path;
	Dwfl_Module *module;
	Elf *elf;
	Dwarf_Addr bias;
	GElf_Half machine;
	GArray *functions;	/* by address; NULL until needed */
};

static bool is_the_file(int fd, const struct stat *file, const struct fingerprint *wanted)
{
	const void *id = NULL;
	ssize_t size;
	bool same;
	Elf *elf;

	/* A copy by tar or scp keeps only whole seconds. */
	if (!wanted->build_id_size)
		return file->st_size == wanted->size &&
		       file->st_mtime == wanted->mtime / (s64)NSEC_PER_SEC;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	same = size == (ssize_t)wanted->build_id_size && !memcmp(id, wanted->build_id, size);
	elf_end(elf);
	return same;
}

/* Takes over @fd. */
static struct binary *load(const char *path, int fd, const char *debug_path)
{
	struct binary *binary = g_new0(struct binary, 1);
	GElf_Ehdr header;
	Dwfl *dwfl;

	binary->debug_path = g_strdup(debug_path);
	binary->callbacks = (Dwfl_Callbacks){
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
		.debuginfo_path = &binary->debug_path,
	};
	dwfl = dwfl_begin(&binary->callbacks);
	binary->module = dwfl_report_elf(dwfl, path, path, fd, 0, true);
	if (!binary->module)
		close(fd);
	else if (!dwfl_report_end(dwfl, NULL, NULL))
		binary->elf = dwfl_module_getelf(binary->module, &binary->bias);
	if (binary->elf && gelf_getehdr(binary->elf, &header)) {
		binary->machine = header.e_machine;
		return binary;
	}
	dwfl_end(dwfl);
	g_free(binary->debug_path);
	g_free(binary);
	return NULL;
}

struct binary *binary_open(const char *path, const struct fingerprint *wanted,
			   const char *debug_path, bool *differs)
{
	struct stat file;
	int fd;

	/* The name comes from the trace, and merely opening a device may do something. */
	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return NULL;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	if (is_the_file(fd, &file, wanted))
		return load(path, fd, debug_path);
	*differs = true;
	close(fd);
	return NULL;
}

bool binary_address(const struct binary *binary, u64 offset, u64 *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr + binary->bias;
			return true;
		}
	}
	return false;
}

static int by_start(const void *a, const void *b)
{
	const struct function *x = a, *y = b;

	return compare(x->start, y->start) ?: compare(y->rank, x->rank) ?: strcmp(y->name, x->name);
}

/* libdw's own look-up goes through the whole table each time, and may settle for a near miss. */
static GArray *list_functions(const struct binary *binary)
{
	GArray *functions = g_array_new(false, false, sizeof(struct function));
	const int count = dwfl_module_getsymtab(binary->module);

	for (int i = 0; i < count; i++) {
		struct function function;
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym symbol;

		function.name = dwfl_module_getsym_info(binary->module, i, &symbol, &address,
							&section, NULL, NULL);
		if (!function.name || !symbol.st_size || section == SHN_UNDEF ||
		    (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
		     GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC))
			continue;
		/* On arm, the lowest bit marks Thumb code. */
		function.start = binary->machine == EM_ARM ? address & ~1ULL : address;
		function.size = symbol.st_size;
		function.rank = 2 * MIN(strspn(function.name, "_"), 3) +
				(GELF_ST_BIND(symbol.st_info) == STB_LOCAL);
		g_array_append_val(functions, function);
	}
	g_array_sort(functions, by_start);
	return functions;
}

static const char *readable(const char *symbol)
{
	g_autofree char *name = g_strndup(symbol, strcspn(symbol, "@"));
	g_autofree char *plain = cplus_demangle(name, DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS);

	return g_intern_string(plain ?: name);
}

const char *binary_function(struct binary *binary, u64 address, u64 *start)
{
	const struct function *functions;
	unsigned int low = 0, high;

	binary->functions = binary->functions ?: list_functions(binary);
	functions = (const struct function *)binary->functions->data;
	for (high = binary->functions->len; low < high;) {
		const unsigned int middle = low + (high - low) / 2;

		if (functions[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	low--;
	if (address - functions[low].start >= functions[low].size)
		return NULL;
	*start = functions[low].start;
	return readable(functions[low].name);
}

const char *binary_source(const struct binary *binary, u64 address, int *line)
{
	Dwfl_Line *found = dwfl_module_getsrc(binary->module, address);

	return found ? g_intern_string(dwfl_lineinfo(found, NULL, line, NULL, NULL, NULL)) : NULL;
}

static int find_saved(Dwarf_Frame *frame, int number, s64 *offset)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return FP_LOST;
	if (!count)
		return ops ? FP_LOST : FP_SAME;
	if (count > 2 || ops[0].atom != DW_OP_call_frame_cfa ||
	    (count == 2 && ops[1].atom != DW_OP_plus_uconst))
		return FP_LOST;
	*offset = count == 2 ? (s64)ops[1].number : 0;
	return FP_SAVED;
}

static bool is_outermost(Dwarf_Frame *frame, int return_column)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	return !dwarf_frame_register(frame, return_column, room, &ops, &count) && !count && ops;
}

static struct frame_rule rule_of(Dwarf_Frame *frame, GElf_Half machine)
{
	/* DWARF's numbers for the two registers, on x86-64 and on arm64. */
	const unsigned int sp = machine == EM_X86_64 ? 7 : 31, fp = machine == EM_X86_64 ? 6 : 29;
	const int return_column = dwarf_frame_info(frame, NULL, NULL, NULL);
	struct frame_rule rule = { .kind = RULE_OBSCURE };
	size_t count;
	Dwarf_Op *ops;
	int saved;

	if (is_outermost(frame, return_column))
		return (struct frame_rule){ .kind = RULE_OUTERMOST };
	saved = find_saved(frame, return_column, &rule.return_offset);
	if (saved == FP_LOST || dwarf_frame_cfa(frame, &ops, &count) || count != 1 ||
	    ops->atom != DW_OP_bregx || (ops->number != sp && ops->number != fp))
		return rule;
	rule.kind = RULE_STEP;
	rule.from_fp = ops->number == fp;
	rule.frame_size = (s64)ops->number2;
	rule.return_saved = saved == FP_SAVED;
	rule.fp = find_saved(frame, fp, &rule.fp_offset);
	return rule;
}

struct frame_rule binary_rule(const struct binary *binary, u64 address)
{
	struct frame_rule rule = { .kind = RULE_NONE };

	if (binary->machine != EM_X86_64 && binary->machine != EM_AARCH64)
		return (struct frame_rule){ .kind = RULE_OBSCURE };
	/* .eh_frame comes first, since .debug_frame means reading the debug file. */
	for (int debug = 0; debug < 2 && rule.kind == RULE_NONE; debug++) {
		Dwarf_Frame *frame;
		Dwarf_Addr bias;
		Dwarf_CFI *cfi =
			(debug ? dwfl_module_dwarf_cfi : dwfl_module_eh_cfi)(binary->module,
										      &bias);

		if (!cfi || dwarf_cfi_addrframe(cfi, address - bias, &frame))
			continue;
		rule = rule_of(frame, binary->machine);
		free(frame);
	}
	return rule;
}
