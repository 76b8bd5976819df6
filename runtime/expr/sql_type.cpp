#include "runtime/expr/sql_type.hpp"

namespace hw {

std::string sql_name(Type type) {
  if (container_of(type) == Container::array) return sql_name(element_of(type)) + "[]";
  if (container_of(type) == Container::map) return "MAP<TEXT, " + sql_name(element_of(type)) + ">";
  if (digits_of(type).is_valid()) return digits_of(type).name();
  if (is_kind(type, kRow)) return "ROW";
  if (type == kInterval) return "INTERVAL";
  if (type == kMonths) return "INTERVAL of months";
  if (type == kJson) return "JSON";
  if (type == kProcessingTime) return "processing time";
  return std::string(type_name(type));
}

}  // namespace hw
