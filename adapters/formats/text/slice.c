#include "text/slice.h"

text hfi_take_line(text *rest)
{
    text line = {rest->at, 0};
    while (line.size < rest->size && line.at[line.size] != '\n' && line.at[line.size] != '\r')
        line.size++;
    *rest = text_after(*rest, line.size);
    if (rest->size)
        *rest = text_after(*rest, starts_with(*rest, (text)LITERAL("\r\n")) ? 2 : 1);
    return line;
}

uint32_t hfi_count_line_ends(text lines)
{
    uint32_t count = 0;
    for (size_t i = 0; i < lines.size; i++)
        count += lines.at[i] == '\r' || (lines.at[i] == '\n' && (!i || lines.at[i - 1] != '\r'));
    return count;
}
