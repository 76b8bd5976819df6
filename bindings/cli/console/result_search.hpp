#pragma once

#include <headwater/rows.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/time.hpp"

namespace hw::cli {

// Finds the results of which every term holds, by the rules of the page's search.js. It remembers
// streams by their addresses, so use a fresh copy for each cursor.
class ResultSearch {
 public:
  explicit ResultSearch(std::string_view text);

  bool matches(headwater::Row result);

 private:
  // `value` or `column=value`, with the value read as each type that it can be.
  struct Term {
    Term(std::optional<std::string> column_name, std::string_view written);

    bool equals(const headwater_value& cell) const;
    bool starts_word_in(std::string_view cell) const;
    bool starts_time(Time instant) const;
    bool is_found_in(const headwater_value& cell) const;

    std::optional<std::string> column;  // in lower case
    std::string value;
    std::string folded;
    bool is_null;
    bool is_part_of_time;
    std::optional<std::int64_t> integer;
    std::optional<double> real;
    std::optional<Time> time;
  };

  // Where a term is looked for among the results of one view.
  struct Places {
    bool names_view = false;
    std::optional<std::uint64_t> number;  // if it is the id of one
    std::vector<std::size_t> columns;
  };

  struct ViewPlan {
    std::optional<std::uint64_t> number;  // if the whole text is an id, which may have spaces
    std::vector<Places> places;           // of each term
  };

  ViewPlan plan_for(headwater::Stream view) const;

  std::string folded_text_;
  std::vector<Term> terms_;
  std::map<const headwater_stream*, ViewPlan> plans_;
};

}  // namespace hw::cli
