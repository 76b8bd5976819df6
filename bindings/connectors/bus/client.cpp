#include "bindings/connectors/bus/client.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/connectors/bus/modules.h"
#include "bindings/connectors/bus/schema_registry.hpp"

namespace hw::connectors {
namespace {

std::string own_directory() {
  std::array<char, PATH_MAX> buffer{};
  if (::readlink("/proc/self/exe", buffer.data(), buffer.size() - 1) < 0) {
    fail_to("find", "the command's own file");
  }
  const std::string_view path = buffer.data();
  return std::string(path.substr(0, path.rfind('/')));
}

std::string find_module(const std::string& name, std::string_view feature) {
  if (std::string_view(HEADWATER_MODULES).find(name) == std::string_view::npos) {
    refuse("this build of headwater leaves out {}; build it with -D{}=enabled", feature, name);
  }
  // Relative to a program in bindings/ of a build folder, to one at its top, or to an installed
  // one.
  std::string path;
  for (const char* directory :
       {"../connectors/bus", "bindings/connectors/bus", HEADWATER_INSTALLED_MODULES}) {
    path = fmt::format("{}/{}/headwater-{}.so", own_directory(), directory, name);
    if (::access(path.c_str(), F_OK) == 0) return path;
  }
  fail("{} needs {}, which is not installed", feature, path);
}

void* load_entry(const std::string& module_name, const char* entry_name, std::string_view feature) {
  // Never closed, as client libraries keep threads of their own.
  void* module = ::dlopen(find_module(module_name, feature).c_str(), RTLD_NOW);
  void* entry = module == nullptr ? nullptr : ::dlsym(module, entry_name);
  if (entry == nullptr) fail("cannot load the client for {}: {}", feature, ::dlerror());
  return entry;
}

}  // namespace

std::unique_ptr<Client> load_client(const BusAddress& address) {
  const auto make = reinterpret_cast<decltype(&headwater_bus_client_3)>(
      load_entry(address.bus, "headwater_bus_client_3", address.bus + "://"));
  return std::unique_ptr<Client>(make(address, {say, interrupted}));
}

std::unique_ptr<SchemaRegistry> load_schema_registry(const BusAddress& address) {
  const auto make = reinterpret_cast<decltype(&headwater_schema_registry_1)>(
      load_entry("avro", "headwater_schema_registry_1", "--schema-registry"));
  return std::unique_ptr<SchemaRegistry>(make(address, {say, interrupted}));
}

}  // namespace hw::connectors
