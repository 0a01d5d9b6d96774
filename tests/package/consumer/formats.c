#include <holdfast/formats.h>

int main(void)
{
    static const char map[] = "section,row,seat\nStalls,A,1\nStalls,A,2\n";
    hf_venue *venue = NULL;
    const hf_status status = hf_venue_read_memory(map, sizeof map - 1, NULL, &venue, NULL);
    hf_venue_destroy(venue);
    return status == HF_OK ? 0 : 1;
}
