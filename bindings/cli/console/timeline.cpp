// How many results each output has in each stretch of time, with one of them to stand for the rest.

#include <algorithm>
#include <charconv>

#include "bindings/cli/console/brief_row.hpp"
#include "bindings/cli/console/json.hpp"
#include "bindings/cli/console/listings.hpp"
#include "bindings/cli/console/result_scan.hpp"

namespace hw::cli {
namespace {

// An answer stops after the slice that passes this.
constexpr std::size_t kEnoughMarks = 5000;

class Marks final : public ResultScan::Visitor {
 public:
  Marks(Time start, Duration width) : start_(start), width_(width) {}

  void add(headwater::Row result) override {
    const Place<const headwater_stream*> place{(result->time - start_) / width_, result->id.stream};
    if (latest_ == slice_.end() || latest_->first != place)
      latest_ = slice_.try_emplace(place, result).first;
    ++latest_->second.count;
  }

  // Slices come newest first, so the first result of a stretch is in the last slice that has any.
  bool keep_slice() override {
    for (const auto& [place, mark] : slice_) {
      auto& [json, count] = kept_[{place.first, std::string(headwater::view(place.second->name))}];
      json = mark.first.json();
      count += mark.count;
    }
    drop_slice();
    return kept_.size() < kEnoughMarks;
  }

  void drop_slice() override {
    slice_.clear();
    latest_ = slice_.end();
  }

  std::string json() const {
    return json_array(kept_, [](const auto& entry) {
      return fmt::format(R"({{"count":{},"first":{}}})", entry.second.second, entry.second.first);
    });
  }

 private:
  template <class View>
  using Place = std::pair<std::int64_t, View>;

  struct Mark {
    explicit Mark(headwater::Row result) : first(result) {}

    BriefRow first;
    std::uint64_t count = 0;
  };

  Time start_;
  Duration width_;
  std::map<Place<const headwater_stream*>, Mark> slice_;
  decltype(slice_)::iterator latest_ = slice_.end();
  std::map<Place<std::string>, std::pair<std::string, std::uint64_t>> kept_;
};

}  // namespace

std::string mark_timeline(Journals& journals, const Parameters& parameters) {
  const std::string token = parameters.text("next");
  Time end = kEndOfTime;
  if (std::from_chars(token.data(), token.data() + token.size(), end).ptr !=
      token.data() + token.size()) {
    throw ApiError(400, "`next` must be that of an earlier answer");
  }
  const auto stretches = static_cast<Duration>(parameters.count("stretches", 200, 1000));
  ResultScan scan(journals, parameters);
  Marks marks(scan.from(), std::max<Duration>(0, scan.to() - scan.from() - 1) / stretches + 1);
  const std::optional<Time> rest = scan.visit_back_from(end, marks);
  return fmt::format(R"({{"marks":{},"next":{},"losses":{}}})", marks.json(),
                     json_optional(rest ? std::to_string(*rest) : ""),
                     json_array(scan.losses(), json_string));
}

}  // namespace hw::cli
