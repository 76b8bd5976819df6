#include "runtime/questions/column_sampler.hpp"

#include "runtime/operators/operator.hpp"
#include "runtime/questions/comparisons.hpp"

namespace hw::questions {

void ColumnSampler::on_emit(const engine::Operator& op, const engine::Batch& batch) {
  if (!op.inputs().empty() || op.stream().name != table_) return;
  const std::vector<Field>& fields = op.stream().columns;
  const auto field = std::ranges::find(fields, column_, &Field::name);
  if (field == fields.end()) return;
  const ColumnView& cells = batch.columns[field - fields.begin()];
  for (const std::uint32_t row : batch.rows) {
    if (!times_.contains(batch.times[row])) continue;
    const double value = as_number(cells.value(row));
    if (!std::isfinite(value)) continue;
    if (++sample.total <= most_) {
      sample.times.push_back(batch.times[row]);
      sample.values.push_back(value);
    } else if (const std::uint64_t place = random_() % sample.total; place < most_) {
      sample.times[place] = batch.times[row];
      sample.values[place] = value;
    }
  }
}

}  // namespace hw::questions
