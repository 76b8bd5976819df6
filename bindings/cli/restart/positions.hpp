#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/cli/inputs/partition.hpp"
#include "bindings/cli/restart/fingerprint.hpp"

namespace hw::cli {

// What a checkpoint says about the inputs: which they were, and how far each had been read.
class Positions {
 public:
  Positions(std::span<Partition> partitions, const FileFlags& flags);

  // It or `restore` comes before the first row.
  std::string save();
  // Moves the inputs that can replay to where they were. Fails if they are not the same inputs.
  void restore(std::string_view saved);

 private:
  void watch_files();

  std::span<Partition> partitions_;
  std::string reading_;  // the flags that decide which rows the bytes are
  std::vector<Fingerprint> prints_;
  std::vector<Digest> digests_;
  bool is_watching_ = false;
};

}  // namespace hw::cli
