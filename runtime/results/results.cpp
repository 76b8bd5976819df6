#include "runtime/results/results.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kFullWeight = std::size_t{1} << 20;
constexpr std::size_t kHeaderWeight = 512;

}  // namespace

std::size_t Results::bytes_held() const {
  return sizeof(Results) + columns.bytes_held() + times.bytes_held() + numbers.bytes_held() +
         refs.bytes_held();
}

std::size_t Results::weight() const {
  return kHeaderWeight + size() * (columns.width() + 3) * sizeof(Time) +
         variable_bytes(columns.views(), 0, size());
}

bool Results::has_room(const Stream& stream, std::size_t rows) const {
  return view == &stream && size() + rows <= kBatchRows && weight() < kFullWeight;
}

void Results::append(const Batch& batch, std::uint64_t first_number, Refs stored) {
  columns.append_ascending(batch.columns, batch.rows);
  hw::append(times, batch.times, batch.rows);
  std::uint64_t* added = numbers.extend(batch.rows.size());
  std::iota(added, added + batch.rows.size(), first_number);
  refs.append(stored);
}

void Results::lend(std::size_t first, std::vector<ColumnView>& views, Explanations& into) const {
  views.clear();
  for (const ColumnView& column : columns.views()) views.push_back(column.from(first));
  into.view = view;
  into.numbers = &numbers[first];
  into.times = &times[first];
  into.columns = views;
}

}  // namespace hw::engine
