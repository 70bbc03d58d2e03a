/* Reads an ELF file's full symbol table, which the loader does not map. */
#include "mpi_shim/observe/format/symbols.h"

#include "mpi_shim/runtime/report.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ElfW(Shdr) section_header;

bool fs_is_library_function(const char *name)
{
    static const char *const prefixes[] = {"MPI_", "PMPI_", "ARMCI_", "ARMCIX_", "PARMCI_",
                                           "GA_",  "NGA_",  "pnga_",  "wnga_",   "_gfortran_caf_"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static bool read_section_header(int file, unsigned index, section_header *section)
{
    ElfW(Ehdr) header;
    return pread(file, &header, sizeof header, 0) == sizeof header && index < header.e_shnum &&
           pread(file, section, sizeof *section,
                 (off_t)(header.e_shoff + index * sizeof *section)) == sizeof *section;
}

/* Returns the open file, or -1 if it has no symbol table. */
static int open_symbol_table(const char *path, section_header *table)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    for (unsigned index = 0; read_section_header(file, index, table); index++)
        if (table->sh_type == SHT_SYMTAB)
            return file;
    close(file);
    return -1;
}

bool fs_has_symbol_table(const char *path)
{
    section_header table;
    const int file = open_symbol_table(path, &table);
    if (file >= 0)
        close(file);
    return file >= 0;
}

/* Returns the section's bytes and a zero after them, or null if they cannot be read. */
static void *read_section(int file, const section_header *section)
{
    struct stat status;
    if (fstat(file, &status) != 0 || section->sh_size > (uint64_t)status.st_size)
        return NULL;
    void *bytes = fs_calloc(section->sh_size + 1, 1);
    if (pread(file, bytes, section->sh_size, (off_t)section->sh_offset) ==
        (ssize_t)section->sh_size)
        return bytes;
    free(bytes);
    return NULL;
}

struct fs_code_range *fs_library_functions(const char *path, size_t *count)
{
    *count = 0;
    section_header table, strings;
    const int file = open_symbol_table(path, &table);
    if (file < 0)
        return NULL;
    ElfW(Sym) *symbols = read_section(file, &table);
    char *names =
        read_section_header(file, table.sh_link, &strings) ? read_section(file, &strings) : NULL;
    close(file);

    struct fs_code_range *ranges = NULL;
    for (size_t i = 0; symbols && names && i < table.sh_size / sizeof *symbols; i++) {
        const ElfW(Sym) *symbol = &symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_size == 0 ||
            symbol->st_name >= strings.sh_size || !fs_is_library_function(names + symbol->st_name))
            continue;
        ranges = fs_realloc(ranges, *count + 1, sizeof *ranges);
        ranges[(*count)++] =
            (struct fs_code_range){symbol->st_value, symbol->st_value + symbol->st_size};
    }
    free(symbols);
    free(names);
    return ranges;
}
