// Makes it a link error to mix files that lay out the library's types differently.
//
// Packs and Eigen's vectors take their size and alignment from the widest registers, while the
// linker keeps one copy of each template for all files. So a mixed program would crash.
//
// Each file defines an inline variable that is named after its setting, and an alias of it whose
// name tells the user what to do. The linker merges equal variables together with their aliases. Of
// two different ones it keeps both, and reports the alias as defined twice.
#pragma once

#include "compiler.hpp"

#if defined(__ELF__) && defined(__GNUC__) && !defined(__CUDA_ARCH__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define ODESTEP_MUST_AGREE(setting, advice)                               \
  extern "C" {                                                            \
  [[gnu::used, gnu::visibility("hidden")]] inline char setting = 0;       \
  [[gnu::alias(#setting), gnu::visibility("hidden")]] extern char advice; \
  }
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(misc-definitions-in-headers): the aliases are to collide
#if defined(__AVX512F__)
ODESTEP_MUST_AGREE(odestep_built_for_avx512, odestep_needs_the_same_march_in_every_file)
#elif defined(__AVX__)
ODESTEP_MUST_AGREE(odestep_built_for_avx, odestep_needs_the_same_march_in_every_file)
#else
ODESTEP_MUST_AGREE(odestep_built_without_avx, odestep_needs_the_same_march_in_every_file)
#endif

#if ODESTEP_VECTOR_EXTENSION
ODESTEP_MUST_AGREE(odestep_built_on_vectors,
                   odestep_needs_ODESTEP_VECTOR_EXTENSION_0_in_all_or_none)
#else
ODESTEP_MUST_AGREE(odestep_built_on_arrays, odestep_needs_ODESTEP_VECTOR_EXTENSION_0_in_all_or_none)
#endif
// NOLINTEND(misc-definitions-in-headers)

#undef ODESTEP_MUST_AGREE

#endif
