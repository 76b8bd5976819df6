#pragma once

#include <headwater/printer.hpp>
#include <optional>
#include <span>
#include <string>

#include "bindings/cli/restart/output_file.hpp"
#include "bindings/cli/run/output_routes.hpp"

namespace hw::cli {

// Writes each result of one view to a file, exactly once however often the run is resumed.
//
// A resumed pipeline gives some of the results since its checkpoint again, and never gives others.
// The journal has both kinds. So the file is written from the checkpoint on with the journal's
// results, and what the pipeline then repeats is known by its number.
class ResultFile {
 public:
  // Leaves what the file holds until `start` or `resume`.
  ResultFile(headwater::Pipeline& pipeline, const FileRoute& route, bool is_explained);
  ResultFile(ResultFile&&) = delete;

  void start();
  void resume(std::span<const OutputMark> marks, const std::string& journal);

  // Takes the results that were pulled last, of any view.
  void add(headwater::Results results);
  void flush() { file_.flush(); }
  // For a checkpoint, once all results have been added. A stream has no mark.
  std::optional<OutputMark> sync();

 private:
  std::optional<OutputMark> take_over(std::span<const OutputMark> marks,
                                      const std::string& journal);
  void print_header(bool is_written);
  void refuse_other_header() const;
  void refuse_to_lose_results(const std::string& journal);
  void copy_from(const std::string& journal, headwater::Time from);
  void advance_to(std::uint64_t first, std::uint64_t last);

  headwater::Pipeline& pipeline_;
  headwater::Stream view_;
  bool is_explained_;
  bool is_csv_;
  OutputFile file_;
  bool is_muted_ = false;
  headwater::Printer printer_;
  std::uint64_t last_number_ = 0;
};

}  // namespace hw::cli
