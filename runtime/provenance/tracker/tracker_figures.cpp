#include "runtime/provenance/tracker/tracker_figures.hpp"

#include "runtime/provenance/tracker/tracker.hpp"

namespace hw::tracker {

std::vector<std::string> TrackerFigures::streams() const {
  std::vector<std::string> names(tracker_.streams().size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    names[index] = tracker_.streams().stream(index)->name;
  }
  return names;
}

std::optional<std::int64_t> TrackerFigures::find(std::string_view stream, Stat stat) const {
  if (stream.empty()) return of_whole(stat);
  const Stream* named = tracker_.streams().named(stream);
  return named == nullptr ? std::nullopt : of_stream(*named, stat);
}

std::optional<std::int64_t> TrackerFigures::of_stream(const Stream& stream, Stat stat) const {
  if (stream.kind == StreamKind::output) {
    if (stat == Stat::watermark) return tracker_.events().shown_watermark();
    if (stat != Stat::results && stat != Stat::rows_out) return std::nullopt;
    return tracker_.streams().results_of(stream);
  }
  const bool is_count =
      stat == Stat::rows_out || (stat == Stat::rows_in && stream.kind == StreamKind::table);
  if (!is_count || tracker_.mode() == Mode::off) return std::nullopt;
  return tracker_.rows_made(stream);
}

std::optional<std::int64_t> TrackerFigures::of_whole(Stat stat) const {
  if (stat == Stat::bytes_held) return tracker_.bytes_held();
  if (stat == Stat::watermark) return tracker_.events().shown_watermark();
  if (stat != Stat::results && (stat != Stat::rows_in || tracker_.mode() == Mode::off)) {
    return std::nullopt;
  }
  std::int64_t sum = 0;
  for (std::size_t index = 0; index < tracker_.streams().size(); ++index) {
    sum += of_stream(*tracker_.streams().stream(index), stat).value_or(0);
  }
  return sum;
}

}  // namespace hw::tracker
