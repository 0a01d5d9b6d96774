/* The small theatre that the guide's examples sell, on a clock that they move by hand. */
#ifndef EXAMPLES_GUIDE_THEATRE_H
#define EXAMPLES_GUIDE_THEATRE_H

#include <holdfast/holdfast.h>

/* Ends the program unless the condition holds. */
#define EXPECT(condition) ((condition) ? (void)0 : unexpected(__FILE__, __LINE__, #condition))
_Noreturn void unexpected(const char *file, int line, const char *condition);

enum {
    MINUTE = 60000
};

/* Areas: 3 rows of 10 seats, and standing room for 50. */
enum {
    STALLS,
    STANDING
};

/* Tariffs. Children draw on a quota. */
enum {
    ADULT,
    CHILD
};

enum {
    CHILD_QUOTA
};

/* Its venue lasts as long as the program. */
hf_sale_options theatre_options(void);
hf_sale *theatre_open(void);

hf_clock theatre_clock(void);
void time_passes(uint64_t ms);

hf_line seat(uint32_t number);
hf_count count_of(hf_sale *sale, hf_scope scope, uint32_t id);

#endif
