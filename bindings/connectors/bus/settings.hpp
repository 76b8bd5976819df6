#pragma once

#include <string>
#include <string_view>

#include "bindings/connectors/bus/address.hpp"

namespace hw::connectors {

// Takes the file's [bus] section, then the environment, then the file's [origin] section, where
// `origin` is a URL without its topic. No message shows a value.
BusSettings read_bus_settings(const std::string& bus, std::string_view origin, std::string config);

}  // namespace hw::connectors
