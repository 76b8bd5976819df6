#include "runtime/exchange/exchange.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace hw::engine {
namespace {

// For so few, a pass without branches for each is quicker than one for all.
constexpr std::uint32_t kMostWorkersByPass = 4;

// The same on every machine, and for all cells that SQL calls equal.
template <class Cell>
std::uint64_t hash_of(Cell cell, std::uint64_t seed) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    return XXH3_64bits_withSeed(cell.data(), cell.size(), seed);
  } else if constexpr (std::is_same_v<Cell, double>) {
    return hash_of(std::bit_cast<std::int64_t>(canonical(cell)), seed);
  } else {
    // Not KeyTable's, or a worker's keys would all crowd into one part of its tables.
    const std::uint64_t product = (static_cast<std::uint64_t>(cell) + seed) * 0xBF58476D1CE4E5B9;
    return (product ^ product >> 31) * 0x94D049BB133111EB;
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
    const ColumnView column = batch.columns[key];
    std::uint64_t* const hashes = hashes_.data();
    with_cell_type(column.type, [&]<class Cell>(Cell) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (!column.is_null(rows[i])) hashes[i] = hash_of(column.at<Cell>(rows[i]), hashes[i]);
      }
    });
  }
  const std::uint64_t workers = topology_.workers;
  for (std::uint64_t& hash : hashes_) hash = (hash >> 32) * workers >> 32;
  for (Buffer<std::uint32_t>& route : routes_) route.clear();
  if (workers > kMostWorkersByPass) {
    for (std::size_t i = 0; i < rows.size(); ++i) routes_[hashes_[i]].push_back(rows[i]);
    return;
  }
  for (std::uint64_t worker = 0; worker < workers; ++worker) {
    std::uint32_t* const route = routes_[worker].extend(rows.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      route[count] = rows[i];
      count += hashes_[i] == worker ? 1 : 0;
    }
    routes_[worker].resize(count);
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
