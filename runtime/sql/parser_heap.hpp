#pragma once

#include <csetjmp>
#include <cstddef>
#include <new>

namespace hw::sql {

// Owns everything that libpg_query allocates on this thread. Once it is destroyed, the thread must
// not use that library again.
//
// Left alone, libpg_query crashes or exits when malloc fails, and leaks a pthread key for every
// thread. So the build redirects its calls to the C library, as listed in parser_heap.symbols, to
// the functions in parser_heap.cpp.
class ParserHeap {
 public:
  ParserHeap();
  ParserHeap(const ParserHeap&) = delete;
  ParserHeap& operator=(const ParserHeap&) = delete;
  ~ParserHeap();

  // Calls a function of libpg_query, whose result needs no freeing. Throws if memory runs out.
  template <class Function, class... Arguments>
  auto call(Function* function, Arguments... arguments) {
    if (setjmp(out_of_memory_) != 0) throw std::bad_alloc();
    return function(arguments...);
  }

  // Like realloc and free, but a failure makes the enclosing `call` throw.
  void* resize(void* memory, std::size_t size);
  static void release(void* memory);

 private:
  // The header of each allocation, which links all of them in a circular list.
  struct alignas(std::max_align_t) Block {
    Block* previous;
    Block* next;
  };

  Block blocks_{&blocks_, &blocks_};
  std::jmp_buf out_of_memory_{};
};

}  // namespace hw::sql
