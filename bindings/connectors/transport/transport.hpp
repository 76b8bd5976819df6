// The way into the connectors: `transport_for(location).open(location, table, options)` gives
// inputs, whose batches can be pushed into a pipeline.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/rows/input.hpp"
#include "bindings/connectors/rows/table.hpp"
#include "bindings/connectors/rows/topic_options.hpp"

namespace hw::connectors {

class ReaderThreads;

// What the end of a regular file means.
enum class AtEnd : std::uint8_t {
  close,  // it is whole
  stop,   // it may grow, for a later run to read
  wait,   // it may grow, and is followed
};

struct InputOptions {
  FileOptions file;
  std::string bus_config;  // the file of TLS settings and credentials, if there is one
  TopicOptions topic{};
  std::shared_ptr<ReaderThreads> threads{};  // null to read on the caller's thread alone
  AtEnd at_end = AtEnd::close;
};

// A kind of location that rows are read from. transports.cpp lists those that exist.
class Transport {
 public:
  virtual bool handles(std::string_view location) const = 0;
  // Whether its inputs wait for more rows for ever, unless they are told to `stop_at_end`.
  virtual bool is_endless() const = 0;
  // Whether `open` may give more than one input. It connects to nothing.
  virtual bool is_partitioned(const std::string& location, const InputOptions& options) const = 0;
  // An input for each partition, in order. It reads no row yet.
  virtual std::vector<std::unique_ptr<Input>> open(const std::string& location, const Table& table,
                                                   const InputOptions& options) const = 0;

 protected:
  ~Transport() = default;
};

// `location` is a path, "-" for standard input, or a URL.
const Transport& transport_for(std::string_view location);

}  // namespace hw::connectors
