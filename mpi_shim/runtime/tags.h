/* Tags on the job's communicator. The wire of MPI messages has those below the first. */
#ifndef FARSIDE_RUNTIME_TAGS_H
#define FARSIDE_RUNTIME_TAGS_H

enum { FS_TAG_FIGURES = 100, FS_TAG_HANG };

#endif
