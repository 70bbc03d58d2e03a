/* Keeping the progress thread out of Open MPI's file requests. */
#ifndef FARSIDE_RUNTIME_PROGRESS_FILE_PROGRESS_H
#define FARSIDE_RUNTIME_PROGRESS_FILE_PROGRESS_H

/* From now on the calling thread's MPI calls leave the program's file requests alone. */
void fs_skip_file_progress(void);

#endif
