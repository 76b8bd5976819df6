#include "runtime/engine/stages/exchange.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <limits>

namespace hw::engine {
namespace {

// The same on every machine, and for all cells that SQL calls equal.
template <class Cell>
std::uint64_t hash_of(Cell cell, std::uint64_t seed) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    return XXH3_64bits_withSeed(cell.data(), cell.size(), seed);
  } else {
    if constexpr (std::is_same_v<Cell, double>) {
      cell = std::isnan(cell) ? std::numeric_limits<double>::quiet_NaN() : cell + 0.0;
    }
    return XXH3_64bits_withSeed(&cell, sizeof cell, seed);
  }
}

}  // namespace

Exchange::Exchange(const Site& site)
    : Operator(site),
      plan_(std::get<plan::Exchange>(site.node.operation)),
      crew_(context_.settings.crew.value_or(Crew())),
      packer_(context_.ancestry),
      unpacker_(context_.ancestry, add_store()),
      routes_(crew_.workers) {}

void Exchange::push(std::size_t, const Batch& batch) {
  if (crew_.workers == 1) return emit(batch);
  if (plan_.is_broadcast) {
    send(AddressedParcel::kEveryoneElse, batch, batch.rows);
    return emit(batch);
  }
  route(batch);
  for (std::uint32_t worker = 0; worker < crew_.workers; ++worker) {
    if (worker != crew_.worker && !routes_[worker].empty()) send(worker, batch, routes_[worker]);
  }
  Batch staying = batch;
  staying.rows = routes_[crew_.worker];
  emit(staying);
}

// After a filter, a batch may have only a few rows for each worker, so they join the last ones.
void Exchange::send(std::uint32_t worker, const Batch& batch, Selection rows) {
  const auto last = std::find_if(outgoing.rbegin(), outgoing.rend(),
                                 [&](const AddressedParcel& one) { return one.worker == worker; });
  if (last != outgoing.rend() && packer_.pack(batch, rows, last->parcel)) return;
  packer_.pack(batch, rows, outgoing.emplace_back(AddressedParcel{worker}).parcel);
}

// A NULL leaves the hash as it is, so rows without keys go to worker 0.
void Exchange::route(const Batch& batch) {
  const Selection rows = batch.rows;
  hashes_.assign(rows.size(), 0);
  for (const std::size_t key : plan_.keys) {
    const ColumnView& column = batch.columns[key];
    with_cell_type(column.type, [&]<class Cell>(Cell) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (!column.is_null(rows[i])) hashes_[i] = hash_of(column.at<Cell>(rows[i]), hashes_[i]);
      }
    });
  }
  for (Buffer<std::uint32_t>& route : routes_) route.clear();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    routes_[(hashes_[i] >> 32) * crew_.workers >> 32].push_back(rows[i]);
  }
}

std::size_t Exchange::bytes_held() const {
  std::size_t bytes = 0;
  for (const AddressedParcel& each : outgoing) bytes += each.parcel.bytes_held();
  return bytes;
}

Time Exchange::receive(const Parcel& parcel) {
  const Batch batch = unpacker_.unpack(parcel, types());
  expect_of_parcel(*std::min_element(batch.times, batch.times + batch.size) >= watermark_);
  context_.ancestry.begin_batch();
  emit(batch);
  context_.ancestry.end_batch();
  unpacker_.release();
  return unpacker_.oldest_input();
}

}  // namespace hw::engine
