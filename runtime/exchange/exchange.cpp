#include "runtime/exchange/exchange.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace hw::engine {
namespace {

// The same on every machine, and for all cells that SQL calls equal.
template <class Cell>
std::uint64_t hash_of(Cell cell, std::uint64_t seed) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    return XXH3_64bits_withSeed(cell.data(), cell.size(), seed);
  } else {
    if constexpr (std::is_same_v<Cell, double>) cell = canonical(cell);
    return XXH3_64bits_withSeed(&cell, sizeof cell, seed);
  }
}

}  // namespace

Exchange::Exchange(const OperatorArgs& args)
    : Operator(args),
      plan_(std::get<plan::Exchange>(args.node.operation)),
      topology_(*context_.settings.topology),
      writer_(context_.ancestry),
      reader_(context_.ancestry, add_store()),
      routes_(topology_.workers) {}

void Exchange::push(std::size_t, const Batch& batch) {
  if (topology_.workers == 1) return emit(batch);
  if (plan_.is_broadcast) {
    send(AddressedMessage::kEveryoneElse, batch, batch.rows);
    return emit(batch);
  }
  route(batch);
  for (std::uint32_t worker = 0; worker < topology_.workers; ++worker) {
    if (worker != topology_.worker && !routes_[worker].empty())
      send(worker, batch, routes_[worker]);
  }
  Batch staying = batch;
  staying.rows = routes_[topology_.worker];
  emit(staying);
}

// After a filter, a batch may have only a few rows for each worker, so they join the last ones.
void Exchange::send(std::uint32_t worker, const Batch& batch, Selection rows) {
  const auto last = std::find_if(outgoing.rbegin(), outgoing.rend(),
                                 [&](const AddressedMessage& one) { return one.worker == worker; });
  if (last != outgoing.rend() && writer_.pack(batch, rows, last->message)) return;
  writer_.pack(batch, rows, outgoing.emplace_back(AddressedMessage{worker}).message);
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
    routes_[(hashes_[i] >> 32) * topology_.workers >> 32].push_back(rows[i]);
  }
}

std::size_t Exchange::bytes_held() const {
  std::size_t bytes = 0;
  for (const AddressedMessage& each : outgoing) bytes += each.message.bytes_held();
  return bytes;
}

Time Exchange::receive(const ExchangeMessage& message) {
  const Batch batch = reader_.unpack(message, types());
  expect_of_message(*std::min_element(batch.times, batch.times + batch.size) >= watermark_);
  context_.ancestry.begin_batch();
  emit(batch);
  context_.ancestry.end_batch();
  reader_.release();
  return reader_.oldest_input();
}

template <>
std::unique_ptr<Operator> make_operator<plan::Exchange>(const OperatorArgs& args) {
  return std::make_unique<Exchange>(args);
}

}  // namespace hw::engine
