#pragma once

#include <cstddef>
#include <deque>
#include <headwater/rows.hpp>
#include <string>
#include <vector>

namespace hw::cli {

// The columns that one name has had in a run. A changed query may declare it again with others.
// Each has a place in one list of them all, and is known by its name and type.
class StreamVersions {
 public:
  struct Version {
    std::size_t number;               // from 0, in the order that they were added
    std::vector<std::size_t> places;  // of its columns, in `columns()`
    std::int32_t time_column;
  };

  StreamVersions() = default;
  StreamVersions(const StreamVersions&) = delete;

  // Adds the stream's version, unless it is known.
  const Version& add(headwater::Stream stream);
  std::size_t count() const { return versions_.size(); }
  // Those of the first version, and then each that a later one brought.
  const std::vector<headwater_field>& columns() const { return columns_; }

 private:
  std::size_t place_of(const headwater_field& column, const Version& version);

  std::deque<Version> versions_;
  std::deque<std::string> names_;  // which `columns_` borrow
  std::vector<headwater_field> columns_;
};

}  // namespace hw::cli
