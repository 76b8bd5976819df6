#include "capi/src/guard.hpp"

#include <new>
#include <string>

#include "runtime/base/text.hpp"

struct headwater_error {
  hw::Code code;
  std::string message;
};

namespace hw::capi {
namespace {

// The message is short enough to need no allocation.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
headwater_error out_of_memory{Code::out_of_memory, "out of memory"};

headwater_error* make_error(Code code, const char* message) noexcept {
  try {
    return new headwater_error{code, message};
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  }
}

}  // namespace

headwater_error* current_error() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return make_error(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  } catch (const std::exception& error) {
    return make_error(Code::internal, error.what());
  } catch (...) {
    return make_error(Code::internal, "an exception of an unknown type");
  }
}

std::string_view bytes_of(headwater_text bytes, std::string_view name) {
  if (bytes.size == 0) return {};
  return {&required(bytes.data, name), bytes.size};
}

std::string_view text_of(headwater_text text, std::string_view name) {
  const std::string_view bytes = bytes_of(text, name);
  if (!is_utf8(bytes)) fail(Code::invalid_argument, "{} is not UTF-8", name);
  return bytes;
}

}  // namespace hw::capi

uint32_t headwater_version(void) { return HEADWATER_VERSION; }

headwater_code headwater_error_code(const headwater_error* error) {
  return error == nullptr ? 0 : static_cast<headwater_code>(error->code);
}

headwater_text headwater_error_message(const headwater_error* error) {
  return hw::capi::to_c(error == nullptr ? std::string_view("") : error->message);
}

void headwater_error_free(headwater_error* error) {
  if (error != &hw::capi::out_of_memory) delete error;
}
