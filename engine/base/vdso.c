/* Finds the kernel's clock_gettime in the vDSO, the small library that it maps into each process.
 * libc's function only wraps that one, and the wrapper is a tenth of the cost of a table call.
 * dlsym could find it too, but not in a statically linked host. */
#include "base/clock.h"

int (*hfi_clock_gettime)(clockid_t, struct timespec *) = clock_gettime;

#if defined(__x86_64__) && defined(__LP64__)
#include <elf.h>
#include <string.h>
#include <sys/auxv.h>

/* The address of the table that the dynamic section lists under `tag`, or 0. */
static uintptr_t dynamic_table(const Elf64_Dyn *entry, Elf64_Sxword tag, uintptr_t bias)
{
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? bias + entry->d_un.d_ptr : 0;
}

static uintptr_t find_function(const Elf64_Dyn *dynamic, uintptr_t bias, const char *name)
{
    const Elf64_Word *hash = (const Elf64_Word *)dynamic_table(dynamic, DT_HASH, bias);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_table(dynamic, DT_SYMTAB, bias);
    const char *names = (const char *)dynamic_table(dynamic, DT_STRTAB, bias);
    /* A hash table's second word is the number of symbols. */
    const Elf64_Word count = hash && symbols && names ? hash[1] : 0;
    for (Elf64_Word i = 0; i < count; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_shndx != SHN_UNDEF &&
            strcmp(names + symbols[i].st_name, name) == 0)
            return bias + symbols[i].st_value;
    return 0;
}

/* Runs when the library is loaded, before any thread can read the pointer. */
__attribute__((constructor)) static void prefer_vdso(void)
{
    const uintptr_t image = getauxval(AT_SYSINFO_EHDR);
    if (!image)
        return;
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)image;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(image + file->e_phoff);
    const Elf64_Phdr *load = NULL, *dynamic = NULL;
    for (Elf64_Half i = 0; i < file->e_phnum; i++) {
        if (segments[i].p_type == PT_LOAD && !load)
            load = &segments[i];
        else if (segments[i].p_type == PT_DYNAMIC)
            dynamic = &segments[i];
    }
    if (!load || !dynamic)
        return;
    const uintptr_t found =
        find_function((const Elf64_Dyn *)(image + dynamic->p_offset),
                      image + load->p_offset - load->p_vaddr, "__vdso_clock_gettime");
    if (found)
        hfi_clock_gettime = (int (*)(clockid_t, struct timespec *))found;
}
#endif
