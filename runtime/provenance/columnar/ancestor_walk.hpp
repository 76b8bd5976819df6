#pragma once

#include "runtime/provenance/columnar/ancestry.hpp"

namespace hw::engine {

// Finds stored rows and all their ancestors, each once and without recursion.
class AncestorWalk {
 public:
  explicit AncestorWalk(Ancestry& ancestry) : ancestry_(ancestry) {}

  // `from` and their ancestors. Each one's mark is its position here, until the next walk.
  Refs find(Refs from);
  // Distinct and ascending.
  std::vector<InputId> inputs_of(Refs from);

 private:
  void visit(Ref ref);

  Ancestry& ancestry_;
  Buffer<Ref> found_;
};

}  // namespace hw::engine
