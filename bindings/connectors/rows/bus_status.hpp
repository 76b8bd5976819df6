#pragma once

#include <cstdint>
#include <optional>

namespace hw::connectors {

// How reading one partition of a topic stands.
struct BusStatus {
  bool is_connected = false;
  // The messages that are yet to be read, as last heard. Nothing if the bus cannot say.
  std::optional<std::uint64_t> lag{};
};

}  // namespace hw::connectors
