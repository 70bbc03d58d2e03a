/* Misuses ARMCI so that the fault happens inside the library, where only a build with the right
 * sanitizer can see it. */
#include <armci.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES = 48 };

static void *window[1];

static void overflow(void)
{
    void *source = calloc(1, BYTES - sizeof(double));
    ARMCI_Acc(ARMCI_ACC_DBL, &(double){2}, source, window[0], BYTES, 0);
    free(source);
}

static void misalignment(void)
{
    _Alignas(int) char count[2 * sizeof(int)] = {0};
    ARMCI_PutS(window[0], NULL, window[0], NULL, (int *)(count + 1), 0, 0);
}

static void leak(void)
{
    for (int i = 0; i < 10; i++)
        ARMCI_Malloc_local(BYTES);
}

static void *get(void *result)
{
    ARMCI_Get(window[0], result, BYTES, 0);
    return NULL;
}

static void race(void)
{
    static char result[BYTES];
    pthread_t thread;
    pthread_create(&thread, NULL, get, result);
    get(result);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    ARMCI_Init_thread(MPI_THREAD_MULTIPLE);
    ARMCI_Malloc(window, BYTES);
    if (strcmp(argv[1], "overflow") == 0)
        overflow();
    else if (strcmp(argv[1], "misalignment") == 0)
        misalignment();
    else if (strcmp(argv[1], "leak") == 0)
        leak();
    else
        race();
    ARMCI_Free(window[0]);
    ARMCI_Finalize();
    return MPI_Finalize();
}
