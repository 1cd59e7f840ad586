/* Compiles one plain C function for each instruction set, and picks among them at run time. It is for loops
 * that the compiler can vectorise, or that gain from the newer bit instructions.
 *
 *     SIMD_VARIANTS(size_t, count_rows, (const Str *cells, size_t count), (cells, count)) { ... }
 *
 * The function is static. */
#pragma once

#include "base/machine.h"

#if defined(__x86_64__)
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,pclmul")))
#define TARGET_AVX512 \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi2,bmi,bmi2,lzcnt,popcnt,pclmul")))

#define SIMD_VARIANTS(Result, name, parameters, arguments)   \
    static ALWAYS_INLINE Result name##_body parameters;      \
    static TARGET_AVX2 Result name##_avx2 parameters {       \
        return name##_body arguments;                        \
    }                                                        \
    static TARGET_AVX512 Result name##_avx512 parameters {   \
        return name##_body arguments;                        \
    }                                                        \
    static Result name parameters {                          \
        Simd simd = machine_simd();                          \
        return simd == SIMD_AVX512 ? name##_avx512 arguments \
               : simd == SIMD_AVX2 ? name##_avx2 arguments   \
                                   : name##_body arguments;  \
    }                                                        \
    static ALWAYS_INLINE Result name##_body parameters
#else
#define SIMD_VARIANTS(Result, name, parameters, arguments) static Result name parameters
#endif
