#include "bindings/connectors/bus/client.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/connectors/bus/modules.h"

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

std::string find_module(const std::string& bus) {
  if (std::string_view(HEADWATER_BUSES).find(bus) == std::string_view::npos) {
    refuse("this build of headwater leaves out {0}://; build it with -D{0}=enabled", bus);
  }
  // Relative to a program in bindings/ of a build folder, to one at its top, or to an installed
  // one.
  std::string path;
  for (const char* directory :
       {"../connectors/bus", "bindings/connectors/bus", HEADWATER_INSTALLED_MODULES}) {
    path = fmt::format("{}/{}/headwater-{}.so", own_directory(), directory, bus);
    if (::access(path.c_str(), F_OK) == 0) return path;
  }
  fail("{}:// needs {}, which is not installed", bus, path);
}

}  // namespace

std::unique_ptr<Client> load_client(const BusAddress& address) {
  // Never closed, as client libraries keep threads of their own.
  void* module = ::dlopen(find_module(address.bus).c_str(), RTLD_NOW);
  void* entry = module == nullptr ? nullptr : ::dlsym(module, "headwater_bus_client_1");
  if (entry == nullptr) fail("cannot load the client for {}://: {}", address.bus, ::dlerror());
  const auto make = reinterpret_cast<decltype(&headwater_bus_client_1)>(entry);
  return std::unique_ptr<Client>(make(address, {say, interrupted}));
}

}  // namespace hw::connectors
