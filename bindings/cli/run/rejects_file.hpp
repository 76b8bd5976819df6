#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "bindings/cli/restart/output_file.hpp"

namespace hw::cli {

// Writes a line for each rejected row, exactly once however often the run is resumed.
//
// A line is written before the journal can learn that its rejection was pulled. So after a kill the
// file has every rejection that the pipeline will not give again, and perhaps a few more. Where
// those begin is known when the resumed pipeline gives its first.
class RejectsFile {
 public:
  // Leaves what the file holds until `start` or `resume`.
  RejectsFile(const std::string& path, bool syncs_each_flush);

  const std::string& name() const { return file_.name(); }

  void start();
  // `rows_were_lost` if an input cannot give its rows since the checkpoint again.
  void resume(std::span<const OutputMark> marks, bool rows_were_lost);

  // After `resume`, `rejoin` must come before the first `add`.
  bool is_resuming() const { return resumed_from_.has_value(); }
  // `given` is how many rejections the run has given, and will not give again.
  void rejoin(std::uint64_t given);

  // `may_be_repeated` is false for a row that is known to be read for the first time.
  void add(std::string_view line, bool may_be_repeated);
  void flush();
  // For a checkpoint. A stream has no mark.
  std::optional<OutputMark> sync();

 private:
  void remove_broken_line();

  OutputFile file_;
  bool syncs_each_flush_;
  bool has_unsynced_lines_ = false;
  std::uint64_t count_ = 0;  // of the run's rejections so far
  std::optional<OutputMark> resumed_from_;
  // Whether the lines after that mark are the run's next rejections, one for one. If so, the extra
  // ones are removed. If not, they may be the only record of lost rows, and they stay.
  bool is_exact_ = true;
  // The extra lines, by a hash of what identifies their rejection. Those that stayed are empty.
  std::unordered_multimap<std::size_t, std::string> extra_lines_;
};

}  // namespace hw::cli
