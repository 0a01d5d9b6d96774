#include "csv/column_names.h"

#include "text/unicode.h"

#include <string.h>
#include <utf8proc.h>

/* Each list has a space on both sides of every name. */
static const struct {
    const char *name, *usual, *loose;
} columns[] = {
    [HF_COLUMN_SECTION] = {"section", " section sector block zone sektor ",
                           " area sec sect bereich secteur sectionid "},
    [HF_COLUMN_CATEGORY] = {"category",
                            " category pricelevel pricecategory seatcategory kategorie "
                            "preiskategorie ",
                            " cat pricezone priceband pricetier priceclass categorie catégorie "},
    [HF_COLUMN_ROW] = {"row", " row reihe ", " seatrow rowid rangee rangée fila rij "},
    [HF_COLUMN_SEAT] = {"seat", " seat number platz sitz sitzplatz ",
                        " no nr num nummer place seatid siege siège asiento stoel "},
    [HF_COLUMN_AISLE_BEFORE] = {"aisle_before", " aislebefore gapbefore ", ""},
    [HF_COLUMN_AISLE_AFTER] = {"aisle_after", " aisleafter gapafter ", ""},
    [HF_COLUMN_RANK] = {"rank", " rank seatrank ranking ", ""},
    [HF_COLUMN_X] = {"x", " x posx xpos positionx xposition coordx xcoord xcoordinate ",
                     " xm xcm xmm xpx "},
    [HF_COLUMN_Y] = {"y", " y posy ypos positiony yposition coordy ycoord ycoordinate ",
                     " ym ycm ymm ypx "},
    [HF_COLUMN_CAPACITY] = {"capacity", " capacity standingcapacity kapazität ", ""},
    [HF_COLUMN_ON_REQUEST] = {"on_request", " onrequest ", ""},
    [HF_COLUMN_NEW_ROW] = {"new_row", " newrow ", ""},
};

const char *hf_column_name(hf_column column)
{
    return (size_t)column < sizeof columns / sizeof *columns ? columns[column].name : NULL;
}

/* Latin-1's signs, general punctuation and letterlike symbols: °, dashes, quotes, № and so on. */
static bool is_wide_punctuation(int32_t code)
{
    return (code >= 0x80 && code < 0xc0) || (code >= 0x2000 && code < 0x2040) ||
           (code >= 0x2100 && code < 0x2140);
}

plain_name hfi_plain_name(text cell)
{
    plain_name name = {{0}};
    if (cell.size >= sizeof name.letters)
        return name;
    utf8proc_uint8_t *out = (utf8proc_uint8_t *)name.letters;
    int32_t code;
    for (size_t size; cell.size && (size = hfi_first_character(cell, &code)) != 0;) {
        const bool kept =
            size > 1 ? !is_wide_punctuation(code) : is_digit(*cell.at) || is_letter(*cell.at);
        /* The usual names are all in Latin-1, where lower case takes no more bytes than upper. */
        if (kept)
            out += utf8proc_encode_char(code < 0x100 ? utf8proc_tolower(code) : code, out);
        cell = text_after(cell, size);
    }
    return name;
}

plain_name hfi_without_digits(plain_name name)
{
    plain_name letters = {{0}};
    char *out = letters.letters;
    for (const char *at = name.letters; *at; at++)
        if (!is_digit(*at))
            *out++ = *at;
    return letters;
}

static name_match look_up(const char *letters, size_t size, hf_column *column)
{
    char word[sizeof(plain_name) + 2];
    (void)snprintf(word, sizeof word, " %.*s ", (int)size, letters);
    for (hf_column i = 0; hf_column_name(i); i++) {
        *column = i;
        if (strstr(columns[i].usual, word))
            return MATCH_USUAL;
        if (strstr(columns[i].loose, word))
            return MATCH_LOOSE;
    }
    return MATCH_NONE;
}

name_match hfi_recognise_column(plain_name name, hf_column *column)
{
    static const struct {
        const char *letters;
        name_match at_best;
    } endings[] = {
        {"", MATCH_USUAL},     {"number", MATCH_USUAL}, {"no", MATCH_USUAL},
        {"nr", MATCH_USUAL},   {"num", MATCH_USUAL},    {"nummer", MATCH_USUAL},
        {"name", MATCH_LOOSE}, {"label", MATCH_LOOSE},  {"code", MATCH_LOOSE},
        {"n", MATCH_USUAL}, /* N° */
    };
    const size_t size = strlen(name.letters);
    if (is_digit(name.letters[0]))
        return MATCH_NONE;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        const size_t ending = strlen(endings[i].letters);
        if (size <= ending || strcmp(name.letters + size - ending, endings[i].letters) != 0)
            continue;
        const name_match found = look_up(name.letters, size - ending, column);
        if (found != MATCH_NONE)
            return found < endings[i].at_best ? found : endings[i].at_best;
    }
    return MATCH_NONE;
}
