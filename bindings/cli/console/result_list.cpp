// A page of results, newest first.

#include <algorithm>
#include <charconv>
#include <tuple>

#include "bindings/cli/console/brief_row.hpp"
#include "bindings/cli/console/json.hpp"
#include "bindings/cli/console/listings.hpp"
#include "bindings/cli/console/result_scan.hpp"

namespace hw::cli {
namespace {

// A result's place in the list: its time, its number and its view.
using Key = std::tuple<Time, std::uint64_t, std::string_view>;

Key key_of(const headwater_row& row) {
  return {row.time, row.id.number, headwater::view(row.id.stream->name)};
}

std::string token_of(const Key& key) {
  return fmt::format("{}:{}:{}", std::get<0>(key), std::get<1>(key), std::get<2>(key));
}

// It borrows from the token.
Key key_in(std::string_view token) {
  auto [time, number] = std::pair<Time, std::uint64_t>(kEndOfTime - 1, 0);
  const auto take = [&](auto& part) {
    const auto [end, error] = std::from_chars(token.begin(), token.end(), part);
    if (error != std::errc() || end == token.end() || *end != ':')
      throw ApiError(400, "`next` must be that of an earlier answer");
    token.remove_prefix(end + 1 - token.begin());
  };
  if (!token.empty()) {
    take(time);
    take(number);
  }
  return {std::min(time, kEndOfTime - 1), number, token};
}

class NewestResults final : public ResultScan::Visitor {
 public:
  NewestResults(Key before, std::size_t limit) : before_(before), limit_(limit) {}

  void add(headwater::Row result) override {
    const Key key = key_of(*result);
    if (key >= before_) return;
    // One more than the page needs shows whether there is another page.
    if (listed.size() + slice_.size() <= limit_) {
      slice_.emplace_back(result);
      if (is_full()) std::ranges::sort(slice_, {}, key_of_copy);
    } else if (key > key_of_copy(slice_[oldest_])) {
      replace_oldest(result);
    }
  }

  bool keep_slice() override {
    std::ranges::sort(slice_, std::greater(), key_of_copy);
    for (const BriefRow& copy : slice_) {
      if (listed.size() == limit_) {
        next = last_token_;
        return false;
      }
      listed.push_back(copy.json());
      last_token_ = token_of(key_of_copy(copy));
    }
    drop_slice();
    return true;
  }

  void drop_slice() override {
    slice_.clear();
    oldest_ = 0;
  }

  std::vector<std::string> listed;
  std::string next;  // if more than these match

 private:
  static Key key_of_copy(const BriefRow& copy) { return key_of(copy.row()); }
  bool is_full() const { return listed.size() + slice_.size() > limit_; }

  // A full slice is a sorted ring. Most results are the newest so far, and move no other.
  void replace_oldest(headwater::Row result) {
    std::size_t place = std::exchange(oldest_, (oldest_ + 1) % slice_.size());
    slice_[place].assign(result);
    while (place != oldest_) {
      const std::size_t earlier = (place == 0 ? slice_.size() : place) - 1;
      if (key_of_copy(slice_[earlier]) < key_of_copy(slice_[place])) return;
      std::swap(slice_[earlier], slice_[place]);
      place = earlier;
    }
  }

  Key before_;
  std::size_t limit_;
  std::vector<BriefRow> slice_;
  std::size_t oldest_ = 0;
  std::string last_token_;
};

}  // namespace

std::string list_results(Journals& journals, const Parameters& parameters) {
  const std::string token = parameters.text("next");
  const Key before = key_in(token);
  NewestResults newest(before, parameters.count("limit", 20, 200));
  ResultScan scan(journals, parameters);
  // A result's number is never 0, so with that none of the key's own time is wanted.
  const auto& [time, number, view] = before;
  const std::optional<Time> rest = scan.visit_back_from(time + (number > 0 ? 1 : 0), newest);
  if (newest.next.empty() && rest) newest.next = token_of({*rest, 0, ""});
  return fmt::format(R"({{"results":{},"next":{},"losses":{}}})", json_array(newest.listed),
                     json_optional(newest.next), json_array(scan.losses(), json_string));
}

}  // namespace hw::cli
