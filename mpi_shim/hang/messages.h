/* The messages of a census. They are MPI's, sent and taken in by callers that wait, so they work on
 * every back end and wire and need no thread. One thread at a time may be in here. */
#ifndef FARSIDE_HANG_MESSAGES_H
#define FARSIDE_HANG_MESSAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In an answer, a struct fs_status follows. */
struct fs_hang_message {
    enum { FS_QUESTION, FS_ANSWER, FS_VERDICT } type;
    /* An answer repeats its question's round, and a verdict the serial of the wait that it is
     * about. */
    int64_t subject;
    /* In a question. */
    int64_t duration; /* for which the census may go on */
    bool wants_held;
    /* In a verdict. */
    bool explained, in_deadlock;
};

/* Copies the message and its body, and never waits: the peer may be computing. */
void fs_hang_send(int peer, struct fs_hang_message message, const void *body, size_t body_bytes);
/* Hands over the messages that have arrived. `take` may send. */
void fs_hang_receive(void (*take)(void *context, int peer, const struct fs_hang_message *message),
                     void *context);
/* Collective over the job. Discards what nobody has taken in, which would otherwise outlive the
 * job's communicator. */
void fs_hang_messages_stop(void);

#endif
