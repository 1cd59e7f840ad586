#include "base/machine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Simd chosen_simd;
static time_t start_time;
static bool is_clock_fixed;

const char *simd_name(Simd simd) {
    static const char *const names[SIMD_COUNT] = {"scalar", "avx2", "avx512", "neon"};
    return names[simd];
}

bool machine_supports(Simd simd) {
#if defined(__x86_64__)
    bool avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
    if (simd == SIMD_AVX2) return avx2;
    if (simd == SIMD_AVX512)
        return avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi2");
#elif defined(__aarch64__)
    if (simd == SIMD_NEON) return true;
#endif
    return simd == SIMD_SCALAR;
}

static Status choose_simd(Error *err) {
    const char *forced = getenv("PENSTOCK_SIMD");
    if (forced && !*forced) forced = NULL;
    for (int simd = SIMD_COUNT - 1; simd >= 0; simd--) {
        if (!machine_supports(simd) || (forced && strcmp(forced, simd_name(simd)) != 0)) continue;
        chosen_simd = simd;
        return OK;
    }
    return fail(err, "PENSTOCK_SIMD=%s is not an instruction set of this machine; scalar always works",
                forced);
}

Status machine_init(Error *err) {
    const char *epoch = getenv("SOURCE_DATE_EPOCH");
    start_time = time(NULL);
    is_clock_fixed = epoch && *epoch;
    if (is_clock_fixed) {
        char *end;
        start_time = strtoll(epoch, &end, 10);
        if (*end) return fail(err, "SOURCE_DATE_EPOCH must be a number of seconds, not \"%s\"", epoch);
    }
    return choose_simd(err);
}

Simd machine_simd(void) {
    return chosen_simd;
}

static bool read_line(const char *path, char *line, int size) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    bool found = fgets(line, size, file) != NULL;
    fclose(file);
    return found;
}

/* The tightest limit that `setting` puts on this process's control group or one above it. A setting holds a
 * quota, which may be followed by the period that it is a share of. */
static size_t control_group_limit(const char *setting, size_t limit) {
    char group[512] = "0::";
    if (!read_line("/proc/self/cgroup", group, sizeof group) || strncmp(group, "0::", 3) != 0)
        group[3] = '\0';
    for (char *end = strchrnul(group + 3, '\n'); end; end = strrchr(group + 3, '/')) {
        *end = '\0';
        char path[640], line[64], *rest;
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group + 3, setting);
        if (!read_line(path, line, sizeof line)) continue;
        size_t quota = strtoull(line, &rest, 10), period = strtoull(rest, NULL, 10);
        if (period) quota = (quota + period - 1) / period;
        if (quota) limit = MIN(limit, quota);
    }
    return limit;
}

size_t machine_processors(void) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : sysconf(_SC_NPROCESSORS_ONLN);
    return control_group_limit("cpu.max", (size_t)MAX(count, 1));
}

size_t machine_memory_bytes(void) {
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return control_group_limit("memory.max", control_group_limit("memory/memory.limit_in_bytes", physical));
}

time_t machine_start_time(void) {
    return start_time;
}

bool machine_clock_is_fixed(void) {
    return is_clock_fixed;
}

uint64_t machine_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
