/* Compiles the header named by LOOPS once for each instruction set; BEST(name) picks at run time.
 *
 * Inside LOOPS, a function is declared as `LOOP type NAME(name)(...)`, and the types floats, doubles,
 * longs and bytes fill one vector register of WIDTH bytes. The environment variable SVM_CPU
 * (baseline or avx2) caps the choice, to test the narrower builds or to equalise a cluster.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define floats NAME(floats)
#define doubles NAME(doubles)
#define longs NAME(longs)
#define bytes NAME(bytes)
#define FLOATS (WIDTH / 4)
#define DOUBLES (WIDTH / 8)
#define AT(type, pointer) (*(type *)(pointer))
#define HELPER LOOP inline __attribute__((always_inline, unused))

#if defined(__x86_64__)
#include <immintrin.h>

#define WIDTH 64
#define NAME(name) name##_avx512
#define LOOP static __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi,fma")))
#include "vectors.h"

#define WIDTH 32
#define NAME(name) name##_avx2
#define LOOP static __attribute__((target("avx2,bmi,fma")))
#include "vectors.h"

static int vector_width;

__attribute__((constructor)) static void choose_vector_width(void) {
    const char *cap = getenv("SVM_CPU") ? getenv("SVM_CPU") : "";
    __builtin_cpu_init();
    int avx2 = strcmp(cap, "baseline") && __builtin_cpu_supports("avx2") &&
               __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi");
    int avx512 = avx2 && strcmp(cap, "avx2") && __builtin_cpu_supports("avx512bw") &&
                 __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    vector_width = avx512 ? 64 : avx2 ? 32 : 16;
}

#define BEST(name) \
    (vector_width == 64 ? name##_avx512 : vector_width == 32 ? name##_avx2 : name##_baseline)
#else
#define BEST(name) name##_baseline
#endif

#define WIDTH 16
#define NAME(name) name##_baseline
#define LOOP static
#include "vectors.h"

#undef floats
#undef doubles
#undef longs
#undef bytes
