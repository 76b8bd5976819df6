#include "bindings/http/library.hpp"

#include <dlfcn.h>

#include "bindings/connectors/base/failure.hpp"

namespace hw::http {
namespace {

Library load() {
  void* const handle = dlopen("libmicrohttpd.so.12", RTLD_NOW);
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(handle == nullptr ? nullptr : dlsym(handle, name));
    if (function == nullptr) connectors::fail("serving HTTP needs libmicrohttpd: {}", dlerror());
  };
  Library library{};
  find(library.start_daemon, "MHD_start_daemon");
  find(library.stop_daemon, "MHD_stop_daemon");
  find(library.get_daemon_info, "MHD_get_daemon_info");
  find(library.get_connection_info, "MHD_get_connection_info");
  find(library.get_connection_values_n, "MHD_get_connection_values_n");
  find(library.create_response_from_buffer, "MHD_create_response_from_buffer");
  find(library.add_response_header, "MHD_add_response_header");
  find(library.queue_response, "MHD_queue_response");
  find(library.destroy_response, "MHD_destroy_response");
  find(library.basic_auth_get_username_password, "MHD_basic_auth_get_username_password");
  find(library.free, "MHD_free");
  return library;
}

}  // namespace

const Library& mhd() {
  static const Library kLibrary = load();
  return kLibrary;
}

}  // namespace hw::http
