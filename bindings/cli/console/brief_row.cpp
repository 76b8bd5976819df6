#include "bindings/cli/console/brief_row.hpp"

#include <algorithm>

#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/console/json.hpp"

namespace hw::cli {
namespace {

constexpr std::size_t kMostCellBytes = 200;
constexpr std::size_t kMostRowBytes = 8000;  // shared among its cells

}  // namespace

void BriefRow::assign(headwater::Row row) {
  row_ = {row->id, row->time};
  values_.assign(row->values, row->values + row.stream()->column_count);
  texts_.clear();
  for (headwater_value& value : values_) {
    if (!headwater::has_offsets(value.type)) continue;
    const std::size_t most = value.type == HEADWATER_DECIMAL
                                 ? value.text.size
                                 : std::min(kMostCellBytes, kMostRowBytes / values_.size());
    const std::size_t start = texts_.size();
    texts_ += cut_to(headwater::view(value.text), most);
    if (value.text.size > most && value.type == HEADWATER_TEXT) texts_ += "…";
    value.text = {nullptr, texts_.size() - start};
  }
}

std::string BriefRow::json() const {
  std::vector<headwater_value> values = values_;
  const char* next_text = texts_.data();
  for (headwater_value& value : values) {
    if (!headwater::has_offsets(value.type)) continue;
    value.text.data = std::exchange(next_text, next_text + value.text.size);
  }
  std::string json = fmt::format(R"({{"id":{},"time":{},"row":)",
                                 json_string(headwater::to_string(row_.id)), json_time(row_.time));
  append_json_cells(json, *row_.id.stream, values.data());
  return json + '}';
}

}  // namespace hw::cli
