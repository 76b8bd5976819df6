#include "runtime/provenance/columnar/ancestor_walk.hpp"

namespace hw::engine {

Refs AncestorWalk::find(Refs from) {
  found_.clear();
  for (const Ref ref : from) visit(ref);
  for (std::size_t next = 0; next < found_.size(); ++next) {
    for (const Ref parent : ancestry_.parents_of(ancestry_.locate(found_[next]))) visit(parent);
  }
  return found_;
}

// A mark counts only if the entry that it names agrees, so marks never need clearing.
void AncestorWalk::visit(Ref ref) {
  const auto [chunk, row] = ancestry_.locate(ref);
  std::uint32_t& mark = chunk->mark_of(row);
  if (mark < found_.size() && found_[mark] == ref) return;
  mark = static_cast<std::uint32_t>(found_.size());
  found_.push_back(ref);
}

std::vector<InputId> AncestorWalk::inputs_of(Refs from) {
  std::vector<InputId> ids;
  for (const Ref ref : find(from)) {
    const auto [chunk, row] = ancestry_.locate(ref);
    if (chunk->store.kind == Store::Kind::input) ids.push_back(chunk->id(row));
  }
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());  // copies from other workers
  return ids;
}

}  // namespace hw::engine
