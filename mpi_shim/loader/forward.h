/* Functions that pass their call on to one that is looked up at run time.
 *
 * They know no prototypes. They rely on what holds for the MPI calls that Farside makes or defines
 * under every ABI: at most 13 arguments and a result, each an integer or a pointer. */
#ifndef FARSIDE_LOADER_FORWARD_H
#define FARSIDE_LOADER_FORWARD_H

#include <stdint.h>

#define FS_WORDS(Type)                                                                      \
    Type a, Type b, Type c, Type d, Type e, Type f, Type g, Type h, Type i, Type j, Type k, \
        Type l, Type m

typedef uintptr_t fs_any_function(FS_WORDS(uintptr_t));

/* No tail call, for which gcc would write all 13 words back to a stack that may hold fewer. */
#define FS_CALL_ANY(function)                        \
    const uintptr_t result = (function)(FS_WORDS()); \
    __asm__ volatile("");                            \
    return result

#define FS_JUMP_FUNCTION(name, visibility, instructions)                                         \
    __asm__(".pushsection .text\n.globl " #name "\n" visibility ".type " #name                   \
            ", %function\n.balign 16\n" #name ":\n" instructions "\n.size " #name ", . - " #name \
            "\n.popsection");
#define FS_DIRECTIVE_hidden(name) ".hidden " #name "\n"
#define FS_DIRECTIVE_default(name) ""

/* One indirect jump, as in the loader's own procedure linkage table. The first instruction marks
 * the function for processors that check where indirect calls land. */
#if defined(__x86_64__)
#define FS_JUMP(name, scope) \
    FS_JUMP_FUNCTION(name, FS_DIRECTIVE_##scope(name), "endbr64\njmp *fs_slot_" #name "(%rip)")
#elif defined(__aarch64__)
#define FS_JUMP(name, scope)                                  \
    FS_JUMP_FUNCTION(name, FS_DIRECTIVE_##scope(name),        \
                     "hint 34\nadrp x16, fs_slot_" #name "\n" \
                     "add x16, x16, :lo12:fs_slot_" #name "\nldar x16, [x16]\nbr x16")
#else
#define FS_JUMP(name, scope)                                                           \
    __attribute__((visibility(#scope))) fs_any_function fs_jump_##name __asm__(#name); \
    uintptr_t fs_jump_##name(FS_WORDS(uintptr_t)) { FS_CALL_ANY(fs_slot_##name); }
#endif

/* Defines `name`, with hidden or default visibility. A call goes to what `bind(name, slot)`
 * returns, until that stores a function in the slot. */
#define FS_FORWARD(name, scope, bind)                                                     \
    static fs_any_function first_##name;                                                  \
    __attribute__((used, visibility("hidden"))) fs_any_function *_Atomic fs_slot_##name = \
        first_##name;                                                                     \
    static uintptr_t first_##name(FS_WORDS(uintptr_t))                                    \
    {                                                                                     \
        FS_CALL_ANY(bind(#name, &fs_slot_##name));                                        \
    }                                                                                     \
    FS_JUMP(name, scope)

#endif
