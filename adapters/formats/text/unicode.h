/* Characters, white space and the comparison of names in UTF-8, by way of utf8proc. */
#ifndef HOLDFAST_FORMATS_UNICODE_H
#define HOLDFAST_FORMATS_UNICODE_H

#include "text/slice.h"

/* The size in bytes of the character that starts a text which is not empty, with its code point in
 * *code. 0 if the text does not start with valid UTF-8. */
size_t hfi_first_character(text from, int32_t *code);

/* Which characters count as padding around a name. */
typedef enum padding {
    /* Unicode's white space, the zero-width space, and the byte-order mark that is left in the
     * middle when two files are joined. */
    PADDING_UNICODE,
    /* What release 0.1 removed: of the white space beyond ASCII, only the no-break, narrow no-break
     * and ideographic spaces. */
    PADDING_0_1,
} padding;

text hfi_trim(text padded, padding kind);

/* Forms in which to compare names. Each makes more names equal than the one before it. */
typedef enum name_form {
    FORM_COMPOSED,   /* NFC: an accent that was typed apart is joined to its letter */
    FORM_AS_PRINTED, /* also without invisible characters, and with every space an ordinary one */
    FORM_FOLDED,     /* also without letter case, full width, accents or spaces */
    FORM_LETTERS,    /* also without punctuation */
} name_form;

/* Large enough for any name of up to 255 bytes: one character expands to at most 18. */
typedef struct form_buffer {
    int32_t codes[2048];
} form_buffer;

/* The result lies in `buffer`, or is `name` itself. A name that is not valid UTF-8, or is too long
 * for the buffer, is returned as it is. */
text hfi_name_in_form(text name, name_form form, form_buffer *buffer);

#endif
