#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "forward/system/system.hpp"
#include "forward/wire/frame.hpp"

// A journal's directory: the names of its segments, and the lock of its one writer.
namespace hw {

struct Segment {
  std::uint64_t number = 0;  // counts the directory's segments, across runs
  RunId run;
  std::uint64_t first_sequence = 0;
  std::string path;
};

Segment name_segment(const std::string& directory, std::uint64_t number, const RunId& run,
                     std::uint64_t first_sequence);

// Gives the name of each, or none if the directory does not exist.
void for_each_file(const std::string& directory,
                   const std::function<void(std::string_view)>& visit);

// Both oldest first, and empty if the directory does not exist.
std::vector<Segment> list_segments(const std::string& directory);
std::vector<RunId> list_runs(const std::string& directory);
// The size of all its segments.
std::uint64_t segment_bytes(const std::string& directory);

// So that it outlasts a change of the working directory.
std::string absolute_path(const std::string& path);

// Makes the directory if need be, and locks it for as long as this lasts, or the process.
class WriterLock {
 public:
  explicit WriterLock(const std::string& directory);
  ~WriterLock();

 private:
  Descriptor file_;
};

bool has_writer(const std::string& directory);

// A file or a directory.
void sync_path(const std::string& path);

}  // namespace hw
