/* Every chart is a table or a grid that the style sheet colours. Text from the job's files goes out
 * through write_text alone. */
#include "tools/report/page.h"

#include "mpi_shim/observe/summary/print.h"
#include "mpi_shim/runtime/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
    "style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content='width=device-width'>\n<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1c2128;background:#fff;max-width:1100px;"
    "margin:1.5em auto;padding:0 1em}\n"
    "h1{font-size:1.45em}h2{font-size:1.15em;margin:1.6em 0 .3em}h3{font-size:1em;margin:.4em 0}\n"
    "p{margin:.3em 0}.note{color:#57606a}h1,li,.name{overflow-wrap:anywhere}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.15em .6em;text-align:right;white-space:nowrap}\n"
    "th{color:#57606a;font-weight:500;border-bottom:1px solid #d0d7de}\n"
    ".name{text-align:left;white-space:normal;padding-left:0}\n"
    ".timed{table-layout:fixed}.timed .name{width:36%}.timed .chart{width:16%}\n"
    "summary{color:#57606a;cursor:pointer}\n"
    ".bar{display:flex;height:1em}.chart .bar{background:#f3f5f7}\n"
    ".key{display:inline-block;width:.8em;height:.8em;"
    "margin-right:.4em}\n"
    ".p0{background:#c3cad2}.p1{background:#0072b2}.p2{background:#009e73}.p3{background:#e69f00}\n"
    ".ranks{display:flex;gap:1px;height:130px}\n"
    ".ranks div{flex:1;display:flex;flex-direction:column-reverse}\n"
    ".ends{display:flex;justify-content:space-between;color:#57606a;font-size:.85em}\n"
    ".side{display:flex;flex-wrap:wrap;gap:1em 2.5em}.side>div{flex:1 1 380px;max-width:520px}\n"
    ".map{display:grid;grid-template-columns:auto 1fr;gap:0 .4em}\n"
    ".map>.down{flex-direction:column;text-align:right}\n"
    ".cells{display:grid;aspect-ratio:1;border:1px solid #d0d7de}\n"
    ".scale{height:.6em;margin-top:.6em;"
    "background:linear-gradient(90deg,hsl(205 80% 94%),hsl(205 80% 56%),hsl(205 80% 18%))}\n"
    "</style>\n";

static void write_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

/* Writes each line that a function prints as an element of its own. */
static void write_printed(FILE *out, const char *tag,
                          void (*print)(FILE *, const struct fs_summary *),
                          const struct fs_summary *summary)
{
    char text[2048] = "";
    FILE *buffer = fmemopen(text, sizeof text - 1, "w");
    if (!buffer)
        return;
    print(buffer, summary);
    fclose(buffer);
    for (char *rest, *line = strtok_r(text, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        fprintf(out, "<%s>", tag);
        write_text(out, line);
        fprintf(out, "</%s>\n", tag);
    }
}

static void write_segment(FILE *out, enum fs_part part, double amount, double whole)
{
    if (amount > 0)
        fprintf(out, "<i class=p%d style='flex:0 1 %.2f%%'></i>", part, 100 * amount / whole);
}

static void write_time(FILE *out, const struct fs_summary *summary, double seconds)
{
    fprintf(out, "<td>%s<td>%.1f%%", fs_seconds_text(seconds / summary->known).chars,
            fs_percent(summary, seconds));
}

/* All such tables have the same columns, so that their bars have one scale. */
static void begin_timed_table(FILE *out, const char *name, const char *last_three)
{
    fprintf(out, "<table class=timed><tr><th class=name>%s<th class=chart><th>seconds<th>share%s\n",
            name, last_three);
}

static void write_parts(FILE *out, const struct fs_summary *summary)
{
    fputs("<h2>Where the time goes</h2>\n<p class=note>The full width of a bar is the elapsed "
          "time, here and for windows and call sites.</p>\n",
          out);
    begin_timed_table(out, "the average rank", "<th>least (rank)<th>median<th>most (rank)");
    for (int part = 0; part < FS_PARTS; part++) {
        const struct fs_spread *spread = &summary->spread[part];
        fprintf(out, "<tr><td class=name><i class='key p%d'></i>%s<td class=chart><div class=bar>",
                part, fs_part_names[part]);
        write_segment(out, part, spread->mean, summary->elapsed);
        fputs("</div>", out);
        write_time(out, summary, spread->mean * summary->known);
        fprintf(out, "<td>%s (%d)<td>%s<td>%s (%d)\n", fs_seconds_text(spread->least).chars,
                spread->least_rank, fs_seconds_text(spread->median).chars,
                fs_seconds_text(spread->most).chars, spread->most_rank);
    }
    fputs("</table>\n", out);
}

/* An average over a band would hide one slow rank. */
static int hardest_worker(const struct fs_summary *summary, const struct heat_map *map, int band)
{
    const struct fs_rank_summary *ranks = summary->rank;
    int found = -1;
    for (int rank = band * map->ranks_per_band;
         rank < summary->ranks && rank < (band + 1) * map->ranks_per_band; rank++)
        if (ranks[rank].is_known &&
            (found < 0 || ranks[rank].parts[FS_PART_WORK] > ranks[found].parts[FS_PART_WORK]))
            found = rank;
    return found;
}

static void write_ranks(FILE *out, const struct fs_summary *summary, const struct heat_map *map)
{
    fputs("<h2>Time by rank</h2>\n", out);
    if (map->ranks_per_band > 1)
        fprintf(out, "<p class=note>Each column is the rank that works longest among %d.</p>\n",
                map->ranks_per_band);
    fputs("<div class=ranks>\n", out);
    for (int band = 0; band < map->bands; band++) {
        const int rank = hardest_worker(summary, map, band);
        if (rank < 0) {
            fputs("<div title='no figures'></div>\n", out);
            continue;
        }
        const double *parts = summary->rank[rank].parts;
        fprintf(out, "<div title=\"rank %d", rank);
        for (int part = 0; part < FS_PARTS; part++)
            fprintf(out, "&#10;%s: %s s", fs_part_names[part], fs_seconds_text(parts[part]).chars);
        fputs("\">", out);
        for (int part = 0; part < FS_PARTS; part++)
            write_segment(out, part, parts[part], summary->elapsed);
        fputs("</div>\n", out);
    }
    fprintf(out, "</div><div class=ends><span>rank 0</span><span>rank %d</span></div>\n",
            summary->ranks - 1);
}

static void write_name(FILE *out, const struct fs_window_summary *row)
{
    fputs("<tr><td class=name>", out);
    write_text(out, row->label);
    if (row->windows > 1)
        fprintf(out, " <span class=note>created %.0f times</span>", row->windows);
}

static void write_rows(FILE *out, const struct fs_summary *summary, const struct fs_row_list *list,
                       int first, int end)
{
    const bool are_sites = list == &summary->sites;
    if (first == end)
        return;
    begin_timed_table(out, are_sites ? "called from" : "window",
                      are_sites ? "<th>calls<th>came last<th>waiting in"
                                : "<th>transfers<th>bytes<th>mostly");
    for (int i = first; i < end; i++) {
        const struct fs_window_summary *row = list->rows[i];
        write_name(out, row);
        fputs("<td class=chart><div class=bar>", out);
        for (int cost = 0; cost < FS_COSTS; cost++)
            write_segment(out, fs_part_of(cost), row->costs[cost].seconds / summary->known,
                          summary->elapsed);
        fputs("</div>", out);
        write_time(out, summary, row->all.seconds);
        fprintf(out, "<td>%.0f<td>%s<td>%s\n", are_sites ? fs_calls_at(row) : row->all.count,
                (are_sites ? fs_last_text(row) : fs_bytes_text(row->all.bytes)).chars,
                fs_cost_names[fs_main_cost(row)]);
    }
    fputs("</table>\n", out);
}

/* Rows under this share of the whole are folded away, until the reader opens them. */
static const double LEAST_SHOWN_PERCENT = 1;

static void write_list(FILE *out, const char *title, const char *note,
                       const struct fs_summary *summary, const struct fs_row_list *list)
{
    const int labelled = list->count < FS_LABELLED ? list->count : FS_LABELLED;
    int shown = 0;
    while (shown < labelled &&
           fs_percent(summary, list->rows[shown]->all.seconds) >= LEAST_SHOWN_PERCENT)
        shown++;
    if (list->count > 0)
        fprintf(out, "<h2>%s</h2>\n<p class=note>%s</p>\n", title, note);
    write_rows(out, summary, list, 0, shown);
    if (shown == list->count)
        return;
    fprintf(out, "<details><summary>%d small row%s, with %.1f%% of the time in all</summary>\n",
            list->count - shown, fs_plural(list->count - shown),
            fs_percent(summary, fs_seconds_from(list, shown)));
    write_rows(out, summary, list, shown, labelled);
    if (list->count > labelled)
        fprintf(out, "<p class=note>The cheapest %d are left out.</p>\n", list->count - labelled);
    fputs("</details>\n", out);
}

static void write_savings(FILE *out, const struct fs_summary *summary, struct fs_savings saved)
{
    if (summary->saved.hits > 0)
        fprintf(out, "<td>%.0f", saved.hits);
    fprintf(out, "<td>%s\n", fs_bytes_text(saved.bytes).chars);
}

/* Only FARSIDE_CACHE=barrier has hits, so most jobs need no column for them. */
static void write_cached_rows(FILE *out, const struct fs_summary *summary, int first, int end)
{
    fprintf(out, "<table><tr><th class=name>window%s<th>bytes saved\n",
            summary->saved.hits > 0 ? "<th>hits, each a round trip saved" : "");
    for (int i = first; i < end; i++) {
        write_name(out, summary->cached.rows[i]);
        write_savings(out, summary, summary->cached.rows[i]->saved);
    }
    fputs("</table>\n", out);
}

static bool is_worth_showing(struct fs_savings part, struct fs_savings all)
{
    return 100 * part.hits > LEAST_SHOWN_PERCENT * all.hits ||
           100 * part.bytes > LEAST_SHOWN_PERCENT * all.bytes;
}

static void write_cache(FILE *out, const struct fs_summary *summary)
{
    const struct fs_row_list *list = &summary->cached;
    if (list->count == 0)
        return;
    const int labelled = list->count < FS_LABELLED ? list->count : FS_LABELLED;
    int shown = 1;
    while (shown < labelled && is_worth_showing(list->rows[shown]->saved, summary->saved))
        shown++;
    fputs("<h2>What the cache saved</h2>\n", out);
    write_cached_rows(out, summary, 0, shown);
    if (shown == labelled)
        return;
    fprintf(out, "<details><summary>%d small row%s</summary>\n", labelled - shown,
            fs_plural(labelled - shown));
    write_cached_rows(out, summary, shown, labelled);
    fputs("</details>\n", out);
}

static void write_band(FILE *out, const struct heat_map *map, int band)
{
    const int first = band * map->ranks_per_band, end = first + map->ranks_per_band;
    const int last = (end < map->ranks ? end : map->ranks) - 1;
    fprintf(out, last > first ? "%d-%d" : "%d", first, last);
}

/* Colours run over this many powers of ten below the largest cell. */
enum { DECADES = 3 };

static void write_cell(FILE *out, const struct heat_map *map, int origin, int target, double share)
{
    const struct fs_sum *cell = &map->cells[origin][target];
    if (!(share > 0)) {
        fputs("<i></i>", out);
        return;
    }
    fprintf(out, "<i style='background:hsl(205 80%% %.0f%%)' title='",
            18 + 76 * fmin(1, -log10(share) / DECADES));
    write_band(out, map, origin);
    fputs(" to ", out);
    write_band(out, map, target);
    fprintf(out, ": %.0f calls, %s, %s s'></i>", cell->count, fs_bytes_text(cell->bytes).chars,
            fs_seconds_text(cell->seconds).chars);
}

static double heat_of(const struct fs_sum *cell, bool by_time)
{
    return by_time ? cell->seconds : cell->bytes;
}

static void write_axis(FILE *out, const char *direction, const char *name, int ranks)
{
    fprintf(out, "<div class='ends %s'><span>0</span><span>%s</span><span>%d</span></div>\n",
            direction, name, ranks - 1);
}

static void write_map(FILE *out, const struct heat_map *map, bool by_time)
{
    double most = 0;
    for (int origin = 0; origin < map->bands; origin++)
        for (int target = 0; target < map->bands; target++)
            most = fmax(most, heat_of(&map->cells[origin][target], by_time));
    fprintf(out, "<div%s><h3>%s</h3><div class=map><span></span>",
            map->bands <= 8 ? " style=max-width:380px" : "",
            by_time ? "Seconds, summed over origins" : "Bytes");
    write_axis(out, "across", "target", map->ranks);
    write_axis(out, "down", "origin", map->ranks);
    fprintf(out, "<div class=cells style='grid-template-columns:repeat(%d,1fr)'>\n", map->bands);
    for (int origin = 0; origin < map->bands; origin++) {
        for (int target = 0; target < map->bands; target++)
            write_cell(out, map, origin, target,
                       most > 0 ? heat_of(&map->cells[origin][target], by_time) / most : 0);
        fputc('\n', out);
    }
    fputs("</div><span></span><div><div class=scale></div><div class=ends>", out);
    for (int decade = DECADES; decade >= 0; decade--) {
        const double value = most / pow(10, decade);
        fprintf(out, "<span>%s%s</span>", (by_time ? fs_seconds_text : fs_bytes_text)(value).chars,
                by_time ? " s" : "");
    }
    fputs("</div></div></div></div>\n", out);
}

static void write_peers(FILE *out, const struct fs_summary *summary, const struct heat_map *map)
{
    fputs("<h2>Who talks to whom</h2>\n<p class=note>", out);
    if (map->ranks_per_band > 1)
        fprintf(out, "Each cell adds up %d origins and as many targets. ", map->ranks_per_band);
    fputs("Point at a cell for its figures.</p>\n<div class=side>\n", out);
    write_map(out, map, false);
    write_map(out, map, true);
    fputs("</div>\n<p>", out);
    for (int i = 0; i < summary->peer_count; i++)
        fprintf(out, "%s rank %d (%.1f%%)", i ? "," : "The costliest targets are",
                summary->peers[i],
                fs_percent(summary, summary->rank[summary->peers[i]].as_target.seconds));
    fputs(summary->peer_count ? ".</p>\n" : "</p>\n", out);
}

static void write_sizes(FILE *out, const struct fs_summary *summary, int cost)
{
    double counts[FS_SIZE_CLASSES] = {0}, all = 0;
    for (int other = 0; other < FS_TRANSFER_COSTS; other++)
        all += summary->costs[other].count;
    int first = FS_SIZE_CLASSES, last = -1;
    for (int class = 0; class < FS_SIZE_CLASSES; class ++) {
        for (int path = 0; path < FS_PROFILE_PATHS; path++)
            counts[class] += summary->operations[cost][path].sizes[class];
        if (counts[class] > 0 && last < 0)
            first = class;
        if (counts[class] > 0)
            last = class;
    }
    if (last < 0)
        return;
    fprintf(out, "<div><table><tr><th class=name>%ss<th><th>calls\n", fs_cost_names[cost]);
    for (int class = first; class <= last; class ++) {
        const bool is_open = class == FS_SIZE_CLASSES - 1;
        fprintf(out, "<tr><td class=name>%s %s<td style=width:55%%><div class=bar>",
                is_open ? "over" : "up to", fs_bytes_text(16 * pow(4, class - is_open)).chars);
        write_segment(out, fs_part_of(cost), counts[class], all);
        fprintf(out, "</div><td>%.0f\n", counts[class]);
    }
    fputs("</table></div>\n", out);
}

static void write_operations(FILE *out, const struct fs_summary *summary)
{
    fputs("<h2>Operations</h2>\n<table><tr><th class=name>operation<th class=name>path<th>calls"
          "<th>bytes<th>seconds<th>share<th>seconds in later waits\n",
          out);
    for (int cost = 0; cost < FS_COSTS; cost++) {
        for (int path = 0; path < FS_PROFILE_PATHS; path++) {
            const struct fs_operation_summary *operation = &summary->operations[cost][path];
            if (!fs_is_worth_a_row(summary, operation))
                continue;
            fprintf(out, "<tr><td class=name><i class='key p%d'></i>%s<td class=name>",
                    fs_part_of(cost), fs_cost_names[cost]);
            write_text(out, summary->path_names[path]);
            fprintf(out, "<td>%.0f<td>%s", operation->sum.count,
                    fs_bytes_text(operation->sum.bytes).chars);
            write_time(out, summary, operation->sum.seconds);
            fprintf(out, "<td>%s\n", fs_seconds_text(operation->completion / summary->known).chars);
        }
    }
    fputs("</table>\n", out);
    write_printed(out, "p", fs_print_wire, summary);
}

void write_page(FILE *out, const struct fs_summary *summary, const struct advice *advice,
                const struct heat_map *map)
{
    fputs(head, out);
    write_printed(out, "title", fs_print_title, summary);
    write_printed(out, "h1", fs_print_title, summary);
    write_printed(out, "p", fs_print_findings, summary);
    fputs("<h2>Advice</h2>\n<ul>\n", out);
    for (int i = 0; i < advice->count; i++) {
        fputs("<li>", out);
        write_text(out, advice->pieces[i].text);
        fputs("</li>\n", out);
    }
    fputs("</ul>\n", out);
    write_parts(out, summary);
    write_list(out, "Time by window",
               "A window is memory that other ranks can reach, such as a Global Array. Names in "
               "quotes are the program's own.",
               summary, &summary->windows);
    write_list(out, "Barriers and collectives",
               "Ranks wait for each other here. A rank is named only if it usually came well after "
               "the rest.",
               summary, &summary->sites);
    write_cache(out, summary);
    write_ranks(out, summary, map);
    write_peers(out, summary, map);
    fputs("<h2>Sizes</h2>\n<p class=note>The full width of a bar is all transfers.</p>\n<div "
          "class=side>\n",
          out);
    for (int cost = 0; cost < FS_TRANSFER_COSTS; cost++)
        write_sizes(out, summary, cost);
    fputs("</div>\n", out);
    write_operations(out, summary);
    fputs("</html>\n", out);
}
