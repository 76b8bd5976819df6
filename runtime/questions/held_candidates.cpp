#include "runtime/questions/held_candidates.hpp"

namespace hw::questions {

using engine::Ref;
using engine::Refs;

void HeldCandidates::add(const engine::Batch& batch, Selection rows) {
  const std::size_t first = refs_.size();
  batch.lineage->hold(rows, refs_);
  const Refs added = Refs(refs_).subspan(first);
  ancestry_.pin(added);
  ancestry_.release(added);
  cells_.append_ascending(batch.columns, rows);
  append(times_, batch.times, rows);
  if (!notes_uses_) return;
  for (const Ref ref : added) is_used_.try_emplace(ref, false);
}

void HeldCandidates::note_use(Ref ref) {
  if (const auto found = is_used_.find(ref); found != is_used_.end()) found->second = true;
}

void HeldCandidates::sweep(Refs held, const Visit& unused) {
  const Views columns = cells_.views();
  Buffer<std::uint32_t> kept;
  Buffer<Ref> gone;
  for (std::uint32_t row = 0; row < refs_.size(); ++row) {
    const Ref ref = refs_[row];
    const bool is_used = notes_uses_ && is_used_.at(ref);
    if (!is_used && std::ranges::binary_search(held, ref)) {
      kept.push_back(row);
      continue;
    }
    if (!is_used) unused(columns, row, times_[row], ref);
    gone.push_back(ref);
  }
  kept_by_sweep_ = kept.size();
  if (gone.empty()) return;
  for (const Ref ref : gone) is_used_.erase(ref);
  ancestry_.unpin(gone);
  cells_.keep(kept);
  keep(times_, kept);
  keep(refs_, kept);
}

void HeldCandidates::for_each(const Visit& visit) const {
  const Views columns = cells_.views();
  for (std::uint32_t row = 0; row < refs_.size(); ++row)
    visit(columns, row, times_[row], refs_[row]);
}

}  // namespace hw::questions
