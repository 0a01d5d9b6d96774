/* The processor time that a variant's server and this program have used, in the kernel too. */
#ifndef BENCH_RUN_SERVER_CPU_H
#define BENCH_RUN_SERVER_CPU_H

#include "driver/variant.h"

typedef struct cpu_times {
    bool known;       /* the variant has a server on this machine, whose process id is given */
    double server_us; /* with the processes that it has started, while they live */
    double client_us;
} cpu_times;

cpu_times cpu_times_read(const variant *v);

#endif
