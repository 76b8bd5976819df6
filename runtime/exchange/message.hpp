#pragma once

#include <vector>

#include "runtime/base/time.hpp"
#include "runtime/columns/column.hpp"
#include "runtime/columns/stream.hpp"
#include "runtime/operators/stats.hpp"
#include "runtime/operators/worker_topology.hpp"

namespace hw::engine {

// What one worker sends another: rows with their ancestors, or else news. Columns of numbers are
// BIGINT. An ancestor's PLACE counts through all of `ancestors`.
struct ExchangeMessage {
  // Up to kBatchRows rows of one store. Their parents come before them.
  struct Ancestors {
    std::uint32_t rank = 0;
    std::uint32_t partition = 0;
    std::uint32_t size = 0;
    std::vector<Column> values{};
    Column numbers{Type::bigint};        // of inputs and steps
    Column times{Type::bigint};          // of steps
    Column parent_counts{Type::bigint};  // of steps and links
    Column parents{Type::bigint};        // places, end to end
  };

  // How a partition stands on the worker that reads it.
  struct Partition {
    std::uint32_t table = 0;
    std::uint32_t number = 0;
    std::uint8_t state = 0;
    bool table_has_rows = false;
    Time watermark = kNoTime;

    bool operator==(const Partition&) const = default;
  };

  // So many more since the last news.
  struct Rejected {
    std::uint32_t stream = 0;
    Reason reason = Reason::late;
    std::uint64_t count = 0;
  };

  // Of the values alone.
  std::size_t bytes_held() const {
    std::size_t bytes = 0;
    for (const Column& column : values) bytes += column.bytes_held();
    for (const Ancestors& rows : ancestors) {
      for (const Column& column : rows.values) bytes += column.bytes_held();
    }
    return bytes;
  }

  std::uint32_t size = 0;  // up to kBatchRows
  // Rows that come straight from a table are their own ancestors, in the same order, and do not
  // repeat its columns. Each of these is a place among those, followed by `values`.
  std::vector<std::uint32_t> layout;
  std::vector<Column> values;
  Column times{Type::bigint};   // absent for such rows
  Column places{Type::bigint};  // the same, and with provenance off
  std::vector<Ancestors> ancestors;

  std::vector<Partition> partitions;
  std::vector<Rejected> rejected;
  // The sender's share of each stream's figures, or none.
  std::uint32_t sender = 0;
  std::vector<Stats> stats{};
};

struct AddressedMessage {
  static constexpr std::uint32_t kEveryoneElse = ~std::uint32_t{0};

  std::uint32_t worker;
  ExchangeMessage message{};
};

}  // namespace hw::engine
