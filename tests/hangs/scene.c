#include "tests/hangs/scene.h"

#include <signal.h>
#include <unistd.h>

void work(void)
{
    for (unsigned left = test_setting("TEST_WORK_SECONDS", 1000); left > 0;)
        left = sleep(left);
}

int next_rank(void)
{
    const int length = (int)test_setting("TEST_RING", test_ranks);
    if (test_rank >= length)
        work();
    return (test_rank + 1) % length;
}

static void give_up(int signal_number)
{
    (void)signal_number;
    _exit(3);
}

void play(const struct test_case *cases, int count, int argc, char **argv)
{
    test_begin();
    signal(SIGALRM, give_up);
    alarm(test_setting("TEST_END_SECONDS", 0));
    test_run(cases, count, argc, argv);
    test_end();
}
