#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "runtime/base/time.hpp"
#include "runtime/sql/settings.hpp"
#include "runtime/sql/warnings.hpp"

namespace hw::sql {

// The WITH (...) of a CREATE TABLE, over the defaults. Those that say how times are spelt can also
// be given for one column, as `column.option`.
class TableOptions {
 public:
  using Values = std::map<std::string, std::string, std::less<>>;

  TableOptions(const tree::Options& written, const QuerySettings& settings);

  // Gives each TIMESTAMP column all of its options, and refuses any that cannot work.
  void resolve_times(std::span<const std::string_view> time_columns, Warnings& warnings);

  const Values& all() const { return values_; }
  const std::string& text(const std::string& name) const { return values_.at(name); }
  bool is_given(const std::string& name) const { return locations_.contains(name); }
  SqlLocation location(const std::string& name) const { return locations_.at(name); }

  Duration duration(const std::string& name, Duration least, std::string_view expected) const;
  std::optional<Duration> duration_or_off(const std::string& name, Duration least) const;

 private:
  void set(const tree::Option& option);
  void check_time_option(const std::string& name, std::string_view kind) const;
  void check_year(const std::string& prefix, Warnings& warnings);
  [[noreturn]] void refuse_value(const std::string& name, std::string_view expected) const;

  Values values_;
  std::map<std::string, SqlLocation> locations_;
};

}  // namespace hw::sql
