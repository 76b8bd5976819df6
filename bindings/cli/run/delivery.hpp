#pragma once

#include <deque>
#include <headwater/pipeline.hpp>
#include <optional>
#include <string>
#include <vector>

#include "bindings/cli/base/output.hpp"
#include "bindings/cli/base/printer.hpp"
#include "bindings/cli/inputs/partition.hpp"
#include "bindings/cli/run/bus_outputs.hpp"
#include "bindings/cli/run/rejects.hpp"
#include "bindings/cli/run/result_file.hpp"

namespace hw::cli {

// Takes all that a pipeline has made to where it goes: results, feed events and rejections.
class Delivery {
 public:
  Delivery(headwater::Pipeline& pipeline, const PrintOptions& options, Rejects& rejects)
      : pipeline_(pipeline), rejects_(rejects), printer_(output_, options) {}

  void print_results(std::vector<headwater::Stream> views, bool explained);
  void send_results(const std::vector<BusRoute>& routes, const std::string& bus_config) {
    buses_.open(routes, bus_config);
  }
  void name_run(std::string run, std::string console_url) {
    buses_.name_run(std::move(run), std::move(console_url));
  }
  // The files are yet to be started or resumed.
  void write_results(const std::vector<FileRoute>& routes, bool explained);
  std::deque<ResultFile>& files() { return files_; }
  void print_feed(headwater::Feed& feed) { reader_ = headwater::Reader::attach(feed); }

  // Whatever a journal says was pulled is never delivered again, so it must have left by then.
  void flush_each_pull() { flushes_each_pull_ = true; }

  // `current`, which may be null, holds the batch that was pushed last.
  void deliver(const Partition* current);
  void flush();
  // Puts the files of results and rejections on disk, and says how far they go.
  std::vector<OutputMark> sync_files();

 private:
  void pull_all(const Partition* current);
  void print(headwater::Results results);

  headwater::Pipeline& pipeline_;
  Rejects& rejects_;
  Output output_;
  Printer printer_;
  std::vector<headwater::Stream> views_;
  bool explained_ = false;
  bool flushes_each_pull_ = false;
  bool may_pull_ = true;
  std::deque<ResultFile> files_;
  BusOutputs buses_;
  std::optional<headwater::Reader> reader_;
};

}  // namespace hw::cli
