/* What this machine offers: processors, memory, vector instructions and clocks. */
#pragma once

#include "base/error.h"

#include <time.h>

typedef enum { SIMD_SCALAR, SIMD_AVX2, SIMD_AVX512, SIMD_NEON, SIMD_COUNT } Simd;

/* Reads PENSTOCK_SIMD and SOURCE_DATE_EPOCH. Call once, before any thread starts. */
MUST_USE Status machine_init(Error *err);

/* The widest instruction set that works here, unless PENSTOCK_SIMD names another. */
Simd machine_simd(void);
bool machine_supports(Simd simd);
const char *simd_name(Simd simd);

/* Both heed the control group's limits. */
size_t machine_processors(void);
size_t machine_memory_bytes(void);

/* When the run started, or SOURCE_DATE_EPOCH. */
time_t machine_start_time(void);
/* Whether SOURCE_DATE_EPOCH set it, so that outputs should be reproducible. */
bool machine_clock_is_fixed(void);
/* A monotonic clock, for durations. */
uint64_t machine_nanoseconds(void);
