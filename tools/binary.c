/* The little of ELF that the farside command needs. Every offset in the file is checked. */
#include "tools/binary.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Copies entry `index` of a table at `offset`. False if that is not in the file. */
static bool read_entry(const struct binary *binary, size_t offset, size_t index, void *entry,
                       size_t size)
{
    if (offset > binary->size || index >= (binary->size - offset) / size)
        return false;
    memcpy(entry, binary->bytes + offset + index * size, size);
    return true;
}

static Elf64_Ehdr header_of(const struct binary *binary)
{
    Elf64_Ehdr header = {0};
    read_entry(binary, 0, 0, &header, sizeof header);
    return header;
}

bool binary_open(struct binary *binary, const char *path)
{
    struct stat file;
    void *bytes = MAP_FAILED;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode))
        bytes = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    *binary = (struct binary){path, bytes, file.st_size};
    const Elf64_Ehdr header = header_of(binary);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64)
        return true;
    binary_close(binary);
    return false;
}

void binary_close(struct binary *binary) { munmap((void *)binary->bytes, binary->size); }

bool binary_is_for_this_processor(const struct binary *binary)
{
    extern const Elf64_Ehdr __ehdr_start; /* the linker's name for this program's own header */
    return header_of(binary).e_machine == __ehdr_start.e_machine;
}

bool binary_is_dynamic(const struct binary *binary)
{
    const Elf64_Ehdr header = header_of(binary);
    Elf64_Phdr segment;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (read_entry(binary, header.e_phoff, i, &segment, sizeof segment) &&
            segment.p_type == PT_INTERP)
            return true;
    return false;
}

/* An empty one if there is no such section, or its contents are not in the file. */
static Elf64_Shdr section_at(const struct binary *binary, size_t index)
{
    Elf64_Shdr section;
    if (!read_entry(binary, header_of(binary).e_shoff, index, &section, sizeof section) ||
        section.sh_offset > binary->size || section.sh_size > binary->size - section.sh_offset)
        return (Elf64_Shdr){0};
    return section;
}

static const char *name_at(const struct binary *binary, const Elf64_Shdr *names, size_t offset)
{
    const char *table = binary->bytes + names->sh_offset;
    return offset < names->sh_size && table[names->sh_size - 1] == '\0' ? table + offset : "";
}

static bool has_symbol(const struct binary *binary, const char *wanted, bool defined)
{
    for (size_t i = 0; i < header_of(binary).e_shnum; i++) {
        const Elf64_Shdr table = section_at(binary, i), names = section_at(binary, table.sh_link);
        if (table.sh_type != SHT_DYNSYM && (table.sh_type != SHT_SYMTAB || !defined))
            continue;
        /* The local symbols come first, and sh_info counts them. */
        Elf64_Sym symbol;
        for (size_t j = table.sh_info;
             j < table.sh_size / sizeof symbol &&
             read_entry(binary, table.sh_offset, j, &symbol, sizeof symbol);
             j++) {
            const char *name = name_at(binary, &names, symbol.st_name);
            if ((symbol.st_shndx != SHN_UNDEF) == defined &&
                ELF64_ST_VISIBILITY(symbol.st_other) != STV_HIDDEN &&
                (defined ? strcmp(name, wanted) : strncasecmp(name, wanted, strlen(wanted))) == 0)
                return true;
        }
    }
    return false;
}

bool binary_defines(const struct binary *binary, const char *name)
{
    return has_symbol(binary, name, true);
}

bool binary_imports(const struct binary *binary, const char *start)
{
    return has_symbol(binary, start, false);
}

bool binary_has_text(const struct binary *binary, const char *text)
{
    const Elf64_Shdr names = section_at(binary, header_of(binary).e_shstrndx);
    for (size_t i = 0; i < header_of(binary).e_shnum; i++) {
        const Elf64_Shdr section = section_at(binary, i);
        if (strcmp(name_at(binary, &names, section.sh_name), ".rodata") == 0)
            return memmem(binary->bytes + section.sh_offset, section.sh_size, text, strlen(text));
    }
    return false;
}

static bool defines(void *binary, const char *name) { return binary_defines(binary, name); }

enum fs_abi abi_of_file(const char *path)
{
    struct binary library;
    if (!binary_open(&library, path))
        return FS_ABIS;
    const bool is_mpi =
        binary_is_for_this_processor(&library) && binary_defines(&library, FS_MARK_OF_MPI);
    const enum fs_abi abi = is_mpi ? fs_abi_of(path, defines, &library) : FS_ABIS;
    binary_close(&library);
    return abi;
}
