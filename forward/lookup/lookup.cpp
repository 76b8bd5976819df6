#include "forward/lookup/lookup.hpp"

#include <unistd.h>

#include <algorithm>

#include "forward/journal/sync_marks.hpp"
#include "forward/lookup/missing_ids.hpp"

namespace hw {
namespace {

std::string listed(const std::vector<RunId>& runs) {
  std::string text;
  for (const RunId& run : runs) text += (text.empty() ? "" : ", ") + run.hex();
  return text;
}

ResultCursorPtr find_result(const RunIndexPtr& run, const WrittenId& id) {
  const Stream& view = output_named(*run, id.stream);
  auto cursor = ResultCursor::open(
      run, {{SpanKind::results, view.index, id.partition}, id.number, id.number});
  std::string damage;
  while (true) {
    try {
      if (cursor->next() != nullptr) return cursor;
      break;
    } catch (const Error& error) {
      if (error.code() != Code::corrupt) throw;
      if (damage.empty()) damage = cursor->damage().empty() ? error.what() : cursor->damage();
    }
  }
  throw missing_result(*run, view, id, damage);
}

// Of those that the segment has under any of the ids, the one of the latest stream.
std::optional<InputFinder::Found> find_any(InputFinder& finder, std::span<const InputId> ids,
                                           std::size_t segment) {
  std::optional<InputFinder::Found> last;
  for (const InputId& id : ids) {
    auto found = finder.find_in_segment(id, segment);
    if (!found) continue;
    found->is_restated |= last && last->is_restated;
    last = std::move(found);
  }
  return last;
}

Lookup::Impact find_impact(const RunIndexPtr& run, const WrittenId& written) {
  const Stream& table = table_named(*run, written.stream);
  const InputId id{table.index, written.partition, written.number};
  ResultCursor::Condition edge{{SpanKind::edges, id.stream, id.partition}, id.number, id.number};
  std::vector<InputId> ids;
  for (const std::uint32_t stream : run->namesakes(id.stream)) {
    ids.push_back({stream, id.partition, id.number});
  }

  // Its results lie in the segments that announce or restate it, unless damage has hidden that.
  InputFinder finder(run);
  std::optional<InputFinder::Found> last;
  bool is_partial = false;
  for (std::size_t segment = 0; segment < run->segments.size(); ++segment) {
    const auto found = find_any(finder, ids, segment);
    if (!found) continue;
    edge.last_segment = segment + 1;
    if (std::exchange(last, found)) continue;
    is_partial = found->is_restated && segment == 0;
    edge.first_segment = found->is_restated && segment > 0 ? segment - 1 : segment;
  }
  if (!last) throw missing_input(*run, table, written, finder.damage());
  if (edge.last_segment < run->segments.size() &&
      run->segments[edge.last_segment].index->damage.empty()) {
    --edge.last_segment;
  }
  const std::vector<bool> live = finder.are_live(ids);
  return {{last->rows->table().index, id.partition, id.number},
          *last,
          std::ranges::count(live, true) > 0,
          is_partial,
          ResultCursor::open(run, edge)};
}

// If no run has the id, the latest says why, unless another has damage that may hide it.
template <class Find>
auto in_one_run(const std::vector<RunIndexPtr>& runs, const WrittenId& id, Find find) {
  std::optional<decltype(find(runs[0], id))> answer;
  std::vector<RunId> holders;
  std::optional<Error> absence;
  for (const RunIndexPtr& run : runs) {
    try {
      answer.emplace(find(run, id));
      holders.push_back(run->id);
    } catch (const Error& error) {
      if (error.code() != Code::not_found && error.code() != Code::corrupt) throw;
      if (absence && absence->code() == Code::corrupt) continue;
      absence.emplace(error.code(),
                      runs.size() == 1
                          ? error.what()
                          : fmt::format("none of the {} runs has {}; in run {}, {}", runs.size(),
                                        id.text, run->id.hex(), error.what()));
    }
  }
  if (holders.empty()) throw *absence;
  if (holders.size() == 1) return std::move(*answer);
  fail(Code::invalid_argument,
       "{} is in {} runs, oldest first: {}. Choose one with the option `run` (--run)", id.text,
       holders.size(), listed(holders));
}

}  // namespace

Lookup::Lookup(const std::string& directory, const std::string& run)
    : directory_(absolute_path(directory)) {
  std::vector<RunId> all;
  std::vector<RunId> meant;
  for (const auto& segments : list()) {
    all.push_back(segments.front().run);
    if (all.back().hex().starts_with(run)) meant.push_back(all.back());
  }
  if (run.empty()) return;
  if (meant.empty()) {
    fail(Code::not_found, "{} has no run {}; it has {}", directory_, run, listed(all));
  }
  if (meant.size() > 1) {
    fail(Code::invalid_option, "several runs start with {}: {}", run, listed(meant));
  }
  only_ = meant.front();
}

std::vector<RunIndexPtr> Lookup::runs() {
  std::vector<RunIndexPtr> runs;
  for (const auto& segments : list()) runs.push_back(refresh(segments));
  return runs;
}

RunIndexPtr Lookup::latest_run() { return refresh(list().back()); }

bool Lookup::is_being_written(const RunIndex& run) const {
  if (run.has_ended() || !has_writer(directory_)) return false;
  const std::vector<RunId> all = list_runs(directory_);
  return !all.empty() && all.back() == run.id;
}

ResultCursorPtr Lookup::find(std::string_view result) {
  const WrittenId id(result);
  return in_one_run(runs(), id, find_result);
}

ResultCursorPtr Lookup::results(std::string_view view, Time from, Time to) {
  RunIndexPtr run = latest_run();
  const std::uint32_t index =
      view.empty() ? ResultCursor::kAnyView : output_named(*run, view).index;
  return ResultCursor::open(std::move(run), {{SpanKind::times, index}, ordered(from), ordered(to)});
}

Lookup::Impact Lookup::impact(std::string_view input) {
  const WrittenId id(input);
  return in_one_run(runs(), id, find_impact);
}

// The segments of each run, in the order in which the runs were last written to.
std::vector<std::vector<Segment>> Lookup::list() {
  sync_marks_ = read_sync_marks(directory_);
  std::map<RunId, std::vector<Segment>> by_run;
  for (Segment& segment : list_segments(directory_)) {
    if (!only_ || segment.run == *only_) by_run[segment.run].push_back(std::move(segment));
  }
  std::erase_if(known_, [&](const auto& known) { return !by_run.contains(known.first); });
  if (by_run.empty() && only_) {
    fail(Code::not_found, "run {} has been deleted from {}", only_->hex(), directory_);
  }
  if (by_run.empty()) {
    fail(Code::not_found, "there is no journal in {}{}", directory_,
         access(directory_.c_str(), F_OK) == 0 ? "" : ", which does not exist");
  }
  std::vector<std::vector<Segment>> runs;
  runs.reserve(by_run.size());
  for (auto& [run, segments] : by_run) runs.push_back(std::move(segments));
  std::ranges::sort(runs, {}, [](const auto& segments) { return segments.back().number; });
  return runs;
}

RunIndexPtr Lookup::refresh(const std::vector<Segment>& segments) {
  RunIndexPtr& known = known_[segments.front().run];
  return known = index_run(segments, known.get(), sync_marks_[segments.front().run]);
}

}  // namespace hw
