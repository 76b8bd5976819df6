// What the command asks of a schema registry. Like a bus's client, it is a module.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "bindings/connectors/bus/client.hpp"

namespace hw::connectors {

// Confluent's framing puts a zero and a schema's id, in four big-endian bytes, before the data.
inline constexpr std::size_t kFramingBytes = 5;
inline bool is_framed(std::string_view bytes) {
  return bytes.size() >= kFramingBytes && bytes[0] == '\0';
}

class SchemaRegistry {
 public:
  enum class Outcome : std::uint8_t { decoded, malformed, waiting };

  virtual ~SchemaRegistry() = default;

  // Sets `text` to the data as JSON, though a lone string has no quotes; or to what is wrong with
  // it. It never blocks: after `waiting`, call it again when the descriptor is readable.
  virtual Outcome decode(std::string_view framed, std::string& text) = 0;
  virtual int descriptor() const = 0;
};

std::unique_ptr<SchemaRegistry> load_schema_registry(const BusAddress& address);

}  // namespace hw::connectors

extern "C" [[gnu::visibility("default")]] hw::connectors::SchemaRegistry*
headwater_schema_registry_1(const hw::connectors::BusAddress& address,
                            const hw::connectors::Host& host);
