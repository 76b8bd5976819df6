#pragma once

#include <csetjmp>
#include <cstddef>
#include <new>

namespace hw::sql {

// Owns all that libpg_query allocates on this thread, which must not use that library afterwards.
//
// On its own, libpg_query follows the NULL that malloc gives, or exits the process, and it takes a
// pthread key for every thread and never gives it back. So the build renames its calls of the C
// library, by parser_heap.symbols, to the functions in parser_heap.cpp.
class ParserHeap {
 public:
  ParserHeap();
  ParserHeap(const ParserHeap&) = delete;
  ParserHeap& operator=(const ParserHeap&) = delete;
  ~ParserHeap();

  // Calls a function of libpg_query, whose result needs no freeing. Throws if memory runs out.
  template <class Function, class... Arguments>
  auto call(Function* function, Arguments... arguments) {
    if (setjmp(escape_) != 0) throw std::bad_alloc();
    return function(arguments...);
  }

  // As realloc and free, but a failure leaves through `call`.
  void* resize(void* memory, std::size_t size);
  static void release(void* memory);

 private:
  struct alignas(std::max_align_t) Block {
    Block* previous;
    Block* next;
  };

  Block ring_{&ring_, &ring_};
  std::jmp_buf escape_{};
};

}  // namespace hw::sql
