/* Recognising words on the command line. */
#ifndef FARSIDE_TOOLS_WORDS_H
#define FARSIDE_TOOLS_WORDS_H

#include <stdbool.h>
#include <string.h>

/* Letter case and surrounding spaces do not matter. */
static inline bool is_word(const char *text, const char *word)
{
    text += strspn(text, " \t");
    const size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 && !text[length + strspn(text + length, " \t")];
}

static inline bool asks_for_help(const char *text)
{
    return strcmp(text, "--help") == 0 || strcmp(text, "-h") == 0;
}

#endif
