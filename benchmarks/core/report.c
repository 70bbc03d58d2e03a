/* Measures each row's columns, and prints them in their units. */
#include "benchmarks/core/report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { LABEL_WIDTH = 18, FIGURE_WIDTH = 10, SPREAD_WIDTH = 5, DIGITS = 3 };

static const char *const unit_names[] = {
    [MICROSECONDS] = "us",         [GIGABYTES_PER_SECOND] = "GB/s",
    [MILLIONS_PER_SECOND] = "M/s", [PERCENT] = "%",
    [MEBIBYTES] = "MiB",           [ITEMS] = "count"};
static const char *const role_names[] = {
    [RESULT] = "result", [FLOOR] = "floor", [DETAIL] = "detail"};

static const Benchmark *running;

static void print_table_heading(void)
{
    printf("%s: %s\n", running->name, running->title);
    printf("%d ranks; medians, with the interquartile range in brackets\n\n", job.ranks);
    printf("%-*s", LABEL_WIDTH, running->row_heading);
    for (const Column *column = running->columns; column->name; column++)
        printf(" %*s %-*s", FIGURE_WIDTH, column->name, SPREAD_WIDTH, unit_names[column->unit]);
    putchar('\n');
}

void report_begin(const Benchmark *benchmark)
{
    running = benchmark;
    status_set_position("%s", running->name);
    status_note_output();
    if (job.rank != 0)
        return;
    if (option_number(OPTION_FORMAT) == FORMAT_CSV)
        puts("benchmark,case,bytes,metric,role,unit,median,low,high");
    else
        print_table_heading();
    fflush(stdout);
}

static Summary rate(Summary seconds, double amount)
{
    return (Summary){amount / seconds.high, amount / seconds.median, amount / seconds.low};
}

static Summary in_unit(Summary measured, Unit unit, size_t bytes)
{
    switch (unit) {
    case MICROSECONDS:
        return summary_scaled(measured, 1e6);
    case GIGABYTES_PER_SECOND:
        return rate(measured, 1e-9 * (double)bytes);
    case MILLIONS_PER_SECOND:
        return rate(measured, 1e-6);
    default:
        return measured;
    }
}

static void print_table_cell(Summary figure, Unit unit)
{
    double size = fabs(figure.median);
    int decimals = unit == ITEMS ? 0 : DIGITS - (size >= 1) - (size >= 10) - (size >= 100);
    double range = figure.high - figure.low;
    char spread[24];
    if (unit == PERCENT || unit == ITEMS) /* these can be 0, of which there is no share */
        snprintf(spread, sizeof spread, "(%.*f)", unit == PERCENT && range < 10, range);
    else
        snprintf(spread, sizeof spread, "(%.0f%%)", 100 * range / size);
    printf(" %*.*f %-*s", FIGURE_WIDTH, decimals, figure.median, SPREAD_WIDTH, spread);
}

static void print_row(const char *label, size_t bytes, const Summary *measured)
{
    bool table = option_number(OPTION_FORMAT) == FORMAT_TABLE;
    if (table)
        printf("%-*s", LABEL_WIDTH, label);
    for (const Column *column = running->columns; column->name; column++) {
        Summary figure = in_unit(*measured++, column->unit, bytes);
        if (table)
            print_table_cell(figure, column->unit);
        else
            printf("%s,%s,%zu,%s,%s,%s,%.6g,%.6g,%.6g\n", running->name, label, bytes, column->name,
                   role_names[column->role], unit_names[column->unit], figure.median, figure.low,
                   figure.high);
    }
    if (table) {
        putchar('\n');
        status_note_output(); /* a table is watched as it grows; CSV goes to a file */
    }
    fflush(stdout);
}

void report_row(void *row, size_t bytes, const char *label_format, ...)
{
    char label[80];
    va_list arguments;
    va_start(arguments, label_format);
    vsnprintf(label, sizeof label, label_format, arguments);
    va_end(arguments);

    Summary measured[MOST_COLUMNS] = {0}, *next = measured;
    for (const Column *column = running->columns; column->name; column++) {
        status_set_position("%s %s %s", running->name, label, column->name);
        *next++ = column->measure(row, column->variant);
    }
    status_set_position("%s", running->name);
    if (job.rank == 0)
        print_row(label, bytes, measured);
}
