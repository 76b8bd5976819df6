#pragma once

#include <string>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/file.hpp"

namespace hw::cli {

// Where -o points. A regular file is written under another name, and takes its place only when it
// is whole. "-" is standard output.
class Destination {
 public:
  explicit Destination(std::string path);
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination();

  // The file to write; empty for a pipe, a terminal or a device.
  const std::string& draft() const { return draft_; }
  File open() const;
  void commit();

 private:
  std::string path_;
  std::string draft_;
};

}  // namespace hw::cli
