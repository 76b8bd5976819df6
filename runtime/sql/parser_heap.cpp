#include "runtime/sql/parser_heap.hpp"

#include <pthread.h>

#include <cstdlib>
#include <cstring>
#include <utility>

namespace hw::sql {
namespace {

thread_local ParserHeap* current = nullptr;

}  // namespace

ParserHeap::ParserHeap() { current = this; }

ParserHeap::~ParserHeap() {
  for (Block* block = blocks_.next; block != &blocks_;)
    std::free(std::exchange(block, block->next));
  current = nullptr;
}

void* ParserHeap::resize(void* memory, std::size_t size) {
  Block* old = memory == nullptr ? nullptr : static_cast<Block*>(memory) - 1;
  auto* block = static_cast<Block*>(std::realloc(old, sizeof(Block) + size));
  if (block == nullptr) std::longjmp(out_of_memory_, 1);  // skips only C frames
  if (memory == nullptr) *block = {&blocks_, blocks_.next};
  block->previous->next = block->next->previous = block;
  return block + 1;
}

void ParserHeap::release(void* memory) {
  if (memory == nullptr) return;
  Block* block = static_cast<Block*>(memory) - 1;
  block->previous->next = block->next;
  block->next->previous = block->previous;
  std::free(block);
}

extern "C" {

void* hw_parser_malloc(std::size_t size) { return current->resize(nullptr, size); }
void* hw_parser_realloc(void* memory, std::size_t size) { return current->resize(memory, size); }
void hw_parser_free(void* memory) { ParserHeap::release(memory); }

char* hw_parser_strdup(const char* text) {
  const std::size_t size = std::strlen(text) + 1;
  return static_cast<char*>(std::memcpy(hw_parser_malloc(size), text, size));
}

// The library uses its key only to free a thread's memory, which ParserHeap does instead.
int hw_parser_key_create(pthread_key_t* /*key*/, void (* /*destructor*/)(void*)) { return 0; }
int hw_parser_setspecific(pthread_key_t /*key*/, const void* /*value*/) { return 0; }

}  // extern "C"

}  // namespace hw::sql
