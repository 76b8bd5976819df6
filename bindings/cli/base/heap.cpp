#include "bindings/cli/base/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace hw::cli {

// Page faults were a third of what provenance cost. All of this is advice, which may be ignored.
void tune_heap() {
  constexpr int kMiB = 1 << 20;
  // By default malloc would give a window's pages back, only to fault them in again for the next.
  mallopt(M_MMAP_THRESHOLD, 4 * kMiB);
  mallopt(M_TRIM_THRESHOLD, 32 * kMiB);

  // Grows the heap once, without touching it, and asks for huge pages there.
  char* const before = static_cast<char*>(sbrk(0));
  mallopt(M_TOP_PAD, 24 * kMiB);
  void* volatile block = std::malloc(kMiB);
  std::free(block);
  mallopt(M_TOP_PAD, kMiB);
  char* const start = before + (0 - reinterpret_cast<std::uintptr_t>(before)) % getpagesize();
  char* const end = static_cast<char*>(sbrk(0));
  if (start < end) madvise(start, end - start, MADV_HUGEPAGE);
}

}  // namespace hw::cli
