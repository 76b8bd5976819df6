#include "runtime/results/result_sender.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kMostKeptExplanations = 8;
constexpr std::size_t kAncestorsInCache = 12 << 10;

// Its inputs have the feed's indices already, as their order depends on them.
void renumber(Explanations& results, const FeedStreams& streams) {
  results.view = &streams.of(results.view->index);
  for (std::uint32_t& view : results.steps.items) view = streams.of(view).index;
  for (Explanations::Cells& cells : results.step_cells)
    cells.stream = &streams.of(cells.stream->index);
}

}  // namespace

void ResultSender::add(const Stream& view, const Batch& batch, std::uint64_t first_number,
                       Refs refs) {
  if (waiting_.empty() || !waiting_.back().has_room(view, batch.rows.size())) {
    waiting_.emplace_back(view);
  } else {
    weight_ -= waiting_.back().weight();
  }
  waiting_.back().append(batch, first_number, refs);
  weight_ += waiting_.back().weight();
  ancestry_.hold(refs);
}

void ResultSender::send(GraphListener& listener, std::size_t most_ancestors) {
  for (const Results& results : waiting_) members_.want(*results.view, results.refs);
  // With all inputs cited, nothing is gained by large pieces, and small ones stay in the cache.
  if (members_.cite()) most_ancestors = std::min(most_ancestors, kAncestorsInCache);
  std::size_t count = 0;
  std::size_t ancestors = 0;
  for (const Results& results : waiting_) {
    for (std::size_t first = 0; first < results.size();) {
      if (count == explained_.size()) explained_.emplace_back();
      auto& [explained, columns] = explained_[count++];
      results.lend(first, columns, explained);
      explainer_.explain(Refs(results.refs).subspan(first), most_ancestors - ancestors, explained);
      first += explained.size;
      ancestors += explained.inputs.items.size() + explained.steps.items.size();
      if (ancestors < most_ancestors) continue;
      send_explained(listener, std::exchange(count, 0));
      if (std::exchange(ancestors, 0) > 2 * most_ancestors) explained_.clear();
    }
  }
  send_explained(listener, count);
  members_.clear();
  std::size_t kept_bytes = 0;
  for (const Explained& each : explained_) kept_bytes += bytes_held(each.results);
  if (explained_.size() > kMostKeptExplanations || kept_bytes > 2 * sizeof(Ref) * most_ancestors) {
    explained_.clear();
  }
  for (const Results& results : waiting_) ancestry_.release(results.refs);
  waiting_.clear();
  weight_ = 0;
}

void ResultSender::send_explained(GraphListener& listener, std::size_t count) {
  citations_.announce();
  for (std::size_t i = 0; i < count; ++i) {
    if (!citations_.streams.are_as_planned()) renumber(explained_[i].results, citations_.streams);
    listener.on_results(explained_[i].results);
  }
}

}  // namespace hw::engine
