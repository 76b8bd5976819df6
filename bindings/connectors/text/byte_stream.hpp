#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "bindings/connectors/base/file.hpp"

namespace hw::connectors {

class Bytes {
 public:
  static constexpr std::size_t kLeastRoom = 4;  // for `read`: the longest character

  virtual ~Bytes() = default;
  // How many bytes it put in `into`: 0 at the end, and nothing if it would have to wait.
  virtual std::optional<std::size_t> read(std::span<char> into) = 0;
  // Passes over so many bytes, if it can without reading them.
  virtual bool jump(std::uint64_t /*count*/) { return false; }
};

// `file` must outlive the result.
std::unique_ptr<Bytes> bytes_of(const File& file);
// Passes bytes that are not gzip on as they are.
std::unique_ptr<Bytes> gunzipped(std::unique_ptr<Bytes> bytes, std::string name);
std::unique_ptr<Bytes> as_utf8(std::unique_ptr<Bytes> bytes, const std::string& encoding,
                               std::string name);

}  // namespace hw::connectors
