#pragma once

#include <memory>

#include "bindings/connectors/bus/client.hpp"

namespace hw::connectors {

// Reads a consumer to its end, and then gives each key's last message unless that is a tombstone.
std::unique_ptr<Consumer> latest_values(std::unique_ptr<Consumer> consumer);

}  // namespace hw::connectors
