#pragma once

#include <map>

#include "forward/journal/directory.hpp"

// A segment that has been cut short looks just like one whose writer died. So an empty file for
// each run says, in its name, how far the run had been synced. It may lag behind or be missing, and
// so failing to write it is no error.
namespace hw {

// By run: the first frame that is not known to have been synced. To compare them with segments that
// are being written, read the marks first.
std::map<RunId, std::uint64_t> read_sync_marks(const std::string& directory);
std::uint64_t read_sync_mark(const std::string& directory, const RunId& run);

// `from` is 0 if the run has no mark yet.
void move_sync_mark(const std::string& directory, const RunId& run, std::uint64_t from,
                    std::uint64_t to);
void remove_sync_marks(const std::string& directory,
                       const std::function<bool(const RunId&)>& is_unwanted);

// For a run whose segments end before frame `next`, although it was synced up to `synced`.
std::string describe_cut(const Segment& last, std::uint64_t next, std::uint64_t synced);

}  // namespace hw
