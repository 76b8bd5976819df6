#pragma once

#include <headwater/rows.hpp>
#include <string>
#include <vector>

namespace hw::cli {

// A copy of a result for a list, in which long cells are cut short. It borrows the row's stream.
class BriefRow {
 public:
  explicit BriefRow(headwater::Row row) { assign(row); }

  // Uses the same memory again.
  void assign(headwater::Row row);
  const headwater_row& row() const { return row_; }
  // {"id":…,"time":…,"row":{…}}
  std::string json() const;

 private:
  headwater_row row_{};  // without its values
  std::vector<headwater_value> values_;
  std::string texts_;  // of all the values, one after another
};

}  // namespace hw::cli
