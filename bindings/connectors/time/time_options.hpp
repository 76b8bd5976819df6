#pragma once

#include <string>

#include "runtime/base/time.hpp"

namespace hw::connectors {

// How a column's times are spelt: the table options of these names, as CREATE TABLE checks them.
struct TimeOptions {
  std::string time_unit = "s";
  std::string time_format;
  std::string time_zone = "UTC";
  std::string time_year;
  std::string repeated_hour;
  Duration lateness = 0;
};

}  // namespace hw::connectors
