#pragma once

#include <string_view>
#include <utility>

#include "capi/src/guard.hpp"

namespace hw::capi {

// Owns a copy of one of the ABI's structs of callbacks, and runs its finalizer when destroyed.
template <class Table>
class Callbacks {
 public:
  // `name` is the parameter's, and its type's without "headwater_". If the struct is too short to
  // have a finalizer, none is run.
  Callbacks(const Table* given, std::string_view name) {
    if (required(given, name).size < sizeof(Table)) {
      fail(Code::invalid_argument, "{0}.size must be sizeof(headwater_{0})", name);
    }
    table_ = *given;
    if (table_.size == sizeof(Table)) return;
    finalize();
    fail(Code::unsupported, "{}.size is that of a later version of this library", name);
  }
  Callbacks(Callbacks&& other) noexcept : table_(std::exchange(other.table_, {})) {}
  ~Callbacks() { finalize(); }

  const Table* operator->() const { return &table_; }

 private:
  void finalize() const {
    if (table_.finalize != nullptr) table_.finalize(table_.context);
  }

  Table table_{};
};

}  // namespace hw::capi
