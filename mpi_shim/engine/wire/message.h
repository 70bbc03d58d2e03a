/* A message that has arrived. It may be in two pieces, each at any alignment. */
#ifndef FARSIDE_ENGINE_WIRE_MESSAGE_H
#define FARSIDE_ENGINE_WIRE_MESSAGE_H

#include <stdint.h>
#include <string.h>

/* The tail follows the head. Mostly it is empty; see struct fs_buffer. */
struct fs_message {
    const char *head;
    int64_t head_bytes;
    const char *tail;
    int64_t tail_bytes;
};

static inline int64_t fs_message_bytes(const struct fs_message *message)
{
    return message->head_bytes + message->tail_bytes;
}

/* Copies it to `memory`, in one piece. */
static inline struct fs_message fs_message_copy(const struct fs_message *message, char *memory)
{
    memcpy(memory, message->head, message->head_bytes);
    if (message->tail_bytes > 0)
        memcpy(memory + message->head_bytes, message->tail, message->tail_bytes);
    return (struct fs_message){.head = memory, .head_bytes = fs_message_bytes(message)};
}

/* Takes bytes off its front, and returns where they are. Null unless they are all in one piece. */
static inline const char *fs_message_take(struct fs_message *message, int64_t bytes)
{
    if (message->head_bytes == 0 && message->tail_bytes > 0)
        *message = (struct fs_message){.head = message->tail, .head_bytes = message->tail_bytes};
    if (bytes > message->head_bytes)
        return NULL;
    message->head += bytes;
    message->head_bytes -= bytes;
    return message->head - bytes;
}

#endif
