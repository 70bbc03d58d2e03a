/* Runs the steps that the command line names, in that order. */
#include "tests/armci/steps.h"

#define ENTRY(name) TEST_CASE(name),

void features(void)
{
    static const struct test_case cases[] = {FEATURES(ENTRY)};
    test_run(cases, COUNT_OF(cases), 0, NULL);
}

int main(int argc, char **argv)
{
    static const struct test_case steps[] = {FEATURES(ENTRY) OTHER_STEPS(ENTRY)};
    EXPECT(argc > 1, "name the steps to run, such as: start features finish");
    test_run(steps, COUNT_OF(steps), argc, argv);
    return 0;
}
