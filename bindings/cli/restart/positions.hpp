#pragma once

#include <deque>
#include <map>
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
  // With `allows_other_lookups`, the file of a lookup table that has been loaded may be another.
  void restore(std::string_view saved, bool allows_other_lookups = false);

  // ---- For a changed query, whose table may have had another name
  // How many rows of the partition had been read.
  static std::uint64_t rows_in(std::string_view saved, const std::string& table,
                               std::uint32_t partition);
  // Whether the table's files are not all as they were then.
  bool has_other_files(std::string_view saved, const std::string& table,
                       const std::string& old_name) const;
  // Why the rows that had been read cannot all be read again; empty if they can.
  std::string obstacle_to_rereading(std::string_view saved,
                                    const std::map<std::string, std::string>& old_names) const;
  // Takes the lines of the tables in `old_names` from `saved`, and the others from `fresh`.
  static std::string merged(std::string_view saved,
                            const std::map<std::string, std::string>& old_names,
                            std::string_view fresh, const FileFlags& flags);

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
