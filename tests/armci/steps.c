#include "tests/armci/steps.h"

#include <stdio.h>
#define W(name) static void w_##name(void){double t=armci_timer(); name(); t=armci_timer()-t; if(getenv("TT")&&!test_rank&&t>0.04)fprintf(fopen(getenv("TT"),"a"),"   %s %.2f\n",#name,t),fflush(NULL);}
FEATURES(W) OTHER_STEPS(W)
#define ENTRY(name) {#name,w_##name},
#define XENTRY(name) TEST_CASE(name),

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
