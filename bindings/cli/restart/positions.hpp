#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/cli/inputs/partitions.hpp"
#include "bindings/cli/restart/fingerprint.hpp"

namespace hw::cli {

// What a checkpoint says about the inputs: which they were, and how far each had been read.
class Positions {
 public:
  Positions(std::deque<Partition>& partitions, const FileFlags& flags);

  static std::vector<KnownPartition> partitions_in(std::string_view saved);

  // It or `restore` comes before the first row.
  std::string save();
  // Moves the inputs that can replay to where they were. Fails if they are not the same inputs.
  void restore(std::string_view saved);

 private:
  void watch_files();
  void watch_file(std::size_t partition);
  void note_rotations();

  std::deque<Partition>& partitions_;  // it may grow
  std::string reading_;                // the flags that decide which rows the bytes are
  std::vector<Fingerprint> prints_;
  std::deque<Digest> digests_;
  std::vector<std::uint64_t> rotations_;  // of each input, when its print and digest were begun
  bool is_watching_ = false;
};

}  // namespace hw::cli
