#pragma once

// Marks a function to be compiled twice, so that it uses AVX2 where the processor has that. It must
// not throw, which GCC 12 gets wrong. The choice is made before a sanitizer has started.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define HW_VECTORIZED [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define HW_VECTORIZED
#endif
