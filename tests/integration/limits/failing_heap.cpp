#include "tests/integration/limits/failing_heap.hpp"

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

extern "C" {
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* memory);
}

namespace headwater::test::heap {
namespace {

std::atomic<bool> armed = false;
std::atomic<bool> fails_later = false;
std::atomic<std::uint64_t> first_failure = 0;
std::atomic<std::uint64_t> attempts = 0;
std::atomic<std::int64_t> live = 0;

void* allocate(std::size_t alignment, std::size_t size) {
  if (armed && first_failure != 0) {
    const std::uint64_t nth = ++attempts;
    if (nth == first_failure || (nth > first_failure && fails_later)) {
      errno = ENOMEM;
      return nullptr;
    }
  }
  void* memory = __libc_memalign(alignment, size);
  if (memory != nullptr) ++live;
  return memory;
}

}  // namespace

bool with_failure(std::uint64_t nth, bool and_later, const std::function<void()>& work) {
  // Asking the system for each large block anew would take most of the time.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  attempts = 0;
  fails_later = and_later;
  first_failure = nth;
  work();
  first_failure = 0;
  return attempts >= nth;
}

void set_armed(bool is_armed) { armed = is_armed; }
std::int64_t live_blocks() { return live; }

extern "C" {

void* malloc(std::size_t size) noexcept { return allocate(1, size); }
void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate(alignment, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocate(alignment, size);
}

int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
  *memory = allocate(alignment, size);
  return *memory == nullptr ? ENOMEM : 0;
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  void* memory = allocate(1, count * size);
  return memory == nullptr ? nullptr : std::memset(memory, 0, count * size);
}

void free(void* memory) noexcept {
  if (memory == nullptr) return;
  --live;
  __libc_free(std::memset(memory, 0xDD, malloc_usable_size(memory)));
}

void* realloc(void* memory, std::size_t size) noexcept {
  void* moved = allocate(1, size);
  if (moved == nullptr || memory == nullptr) return moved;
  const std::size_t old_size = malloc_usable_size(memory);
  std::memcpy(moved, memory, size < old_size ? size : old_size);
  free(memory);
  return moved;
}

}  // extern "C"

}  // namespace headwater::test::heap
