/* The block that ends the output of `farside check`, to be pasted into a report. Rank 0's counts.
 */
#ifndef FARSIDE_TOOLS_CHECK_SUMMARY_H
#define FARSIDE_TOOLS_CHECK_SUMMARY_H

void summary_add(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Prints the versions, and then all that has been added. */
void summary_print(void);

#endif
