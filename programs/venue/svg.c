/* Draws the map as SVG. A dot is a seat, coloured by category, and a line joins seats that are
 * adjacent. */
#include "drawing.h"
#include "views.h"

#include <math.h>
#include <string.h>

enum {
    LEGEND_LINE = 22,
    MIN_WIDTH = 480
};

/* Escapes a name for XML. Most control characters, U+FFFE and U+FFFF cannot be written in XML at
 * all, and become U+FFFD. */
static void write_text(const char *name, FILE *out)
{
    for (const char *at = name; *at; at++) {
        const bool unassigned = !strncmp(at, "\xef\xbf\xbe", 3) || !strncmp(at, "\xef\xbf\xbf", 3);
        const char *sign = strchr("<>&\"", *at);
        if (unassigned || ((unsigned char)*at < ' ' && *at != '\t' && *at != '\n'))
            (void)fputs("\ufffd", out);
        else if (sign)
            (void)fputs(*sign == '<'   ? "&lt;"
                        : *sign == '>' ? "&gt;"
                        : *sign == '&' ? "&amp;"
                                       : "&quot;",
                        out);
        else
            (void)fputc(*at, out);
        at += unassigned ? 2 : 0;
    }
}

static void write_label(const char *style, point at, const char *name, FILE *out)
{
    (void)fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", style, at.x, at.y);
    write_text(name, out);
    (void)fputs("</text>\n", out);
}

static const char *colour_of(uint32_t category)
{
    static const char *const colours[] = {"#8ecae6", "#ffb703", "#95d5b2", "#f4978e", "#cdb4db",
                                          "#e9d985", "#76c7c0", "#f7aef8", "#c9ada7", "#adb5bd"};
    return colours[category % (sizeof colours / sizeof *colours)];
}

static void draw_links(const hf_row *row, const point *seats, FILE *out)
{
    (void)fputs("<path d=\"", out);
    for (uint32_t i = 0; i < row->seat_count; i++)
        (void)fprintf(out, "%c%.1f %.1f", i == 0 || row->places[i].aisle_before ? 'M' : 'L',
                      seats[i].x, seats[i].y);
    (void)fputs("\"/>\n", out);
}

/* Where a row's name goes: before its first seat, in line with the second. */
static point row_name_point(const point *seats, uint32_t count)
{
    const point next = count > 1 ? seats[1] : seats[0];
    const double gap = hypot(next.x - seats[0].x, next.y - seats[0].y);
    if (gap == 0)
        return (point){seats[0].x - PITCH, seats[0].y};
    return (point){seats[0].x - (next.x - seats[0].x) / gap * PITCH * 0.9,
                   seats[0].y - (next.y - seats[0].y) / gap * PITCH * 0.9};
}

static void draw_row(const hf_venue *venue, const drawing *map, uint32_t number, FILE *out)
{
    hf_row row;
    hf_area area;
    uint32_t first, category;
    hf_venue_get_row(venue, number, &row, &first);
    hf_venue_get_area(venue, row.area, &area, &category);
    const point *seats = map->seats + first;
    (void)fprintf(out, "<g fill=\"%s\"%s><title>", colour_of(category),
                  area.on_request ? " class=\"request\"" : "");
    write_text(area.section, out);
    (void)fputs(", row ", out);
    write_text(row.name, out);
    (void)fputs("</title>\n", out);
    draw_links(&row, seats, out);
    if (!continues_row(venue, number))
        write_label("row", row_name_point(seats, row.seat_count), row.name, out);
    for (uint32_t i = 0; i < row.seat_count; i++) {
        (void)fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"/>", seats[i].x, seats[i].y,
                      PITCH * 0.4);
        write_label(strlen(row.places[i].label) > 3 ? "long" : "seat", seats[i],
                    row.places[i].label, out);
    }
    (void)fputs("</g>\n", out);
}

static void start_legend_line(uint32_t category, double *y, FILE *out)
{
    (void)fprintf(out,
                  "<rect x=\"%d\" y=\"%.1f\" width=\"14\" height=\"14\" fill=\"%s\"/>"
                  "<text class=\"legend\" x=\"%d\" y=\"%.1f\">",
                  MARGIN, *y - 7, colour_of(category), MARGIN + 22, *y);
    *y += LEGEND_LINE;
}

/* The categories, then the pools, which have no place on the map. */
static void draw_legend(const hf_venue *venue, const hf_venue_info *info, double y, FILE *out)
{
    for (uint32_t i = 0; i < info->categories; i++) {
        const char *name;
        hf_venue_get_category(venue, i, &name);
        start_legend_line(i, &y, out);
        write_text(*name ? name : "(no category)", out);
        (void)fputs("</text>\n", out);
    }
    for (uint32_t i = 0; i < info->areas; i++) {
        hf_area area;
        uint32_t category;
        hf_venue_get_area(venue, i, &area, &category);
        if (!area.pooled)
            continue;
        start_legend_line(category, &y, out);
        write_text(area.section, out);
        (void)fprintf(out, ": %u standing%s</text>\n", area.units,
                      area.on_request ? ", on request" : "");
    }
}

static uint32_t count_pools(const hf_venue *venue, uint32_t areas)
{
    uint32_t pools = 0;
    for (uint32_t i = 0; i < areas; i++) {
        hf_area area;
        hf_venue_get_area(venue, i, &area, NULL);
        pools += area.pooled;
    }
    return pools;
}

bool draw_svg(const hf_venue *venue, FILE *out)
{
    hf_venue_info info;
    drawing map;
    hf_venue_get_info(venue, &info);
    if (!lay_out_drawing(venue, &map))
        return false;
    const double legend = (double)(info.categories + count_pools(venue, info.areas)) * LEGEND_LINE;
    (void)fprintf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %.0f %.0f\">\n"
        "<style>text{font-family:sans-serif;fill:#222;text-anchor:middle;dominant-baseline:central}"
        ".seat{font-size:7px}.long{font-size:5px}"
        ".row{font-size:8px;fill:#666}.legend{font-size:15px;text-anchor:start}"
        ".section{font-size:22px;font-weight:bold;stroke:#fff;stroke-width:4;paint-order:stroke}"
        "path{fill:none;stroke:#888;stroke-width:2}.request circle{stroke:#222}</style>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
        fmax(map.size.x, MIN_WIDTH), map.size.y + legend + MARGIN);
    for (uint32_t i = 0; i < info.rows; i++)
        draw_row(venue, &map, i, out);
    for (uint32_t i = 0; i < map.caption_count; i++)
        write_label("section", map.captions[i].at, map.captions[i].name, out);
    draw_legend(venue, &info, map.size.y, out);
    (void)fputs("</svg>\n", out);
    drawing_free(&map);
    return true;
}
