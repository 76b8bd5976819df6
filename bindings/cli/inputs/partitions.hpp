#pragma once

#include <cstdint>
#include <deque>
#include <headwater/pipeline.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bindings/cli/inputs/input_options.hpp"
#include "bindings/cli/inputs/partition.hpp"
#include "bindings/cli/inputs/topic_flags.hpp"
#include "bindings/cli/inputs/worker_role.hpp"

namespace hw::connectors {
class ReaderThreads;
}  // namespace hw::connectors

namespace hw::cli {

struct InputFlags {
  std::vector<std::string> inputs;  // TABLE=FILE
  std::vector<std::string> sorted_tables;
  FileFlags files;
  TopicFlags topics;
  std::size_t batch_rows = 0;  // 0 chooses by the table's width
  std::size_t threads = 0;     // 0 for the cores that the process may run on
  std::string bus_config;
  bool follow = false;     // files are waited for at their end
  bool keep_open = false;  // inputs stop at their end, and a resumed run reads on
};

// A partition of the run that is being resumed.
struct KnownPartition {
  std::string table;
  std::uint32_t number = 0;
  std::string kind;
  std::optional<Origin> origin{};  // release 0.1 stored none
  bool has_ended = false;
};

// The inputs of a run. A table's partitions are numbered in the order of its --input flags, and
// those that a topic gains later come after all of these.
class Partitions {
 public:
  // Opens every source, and the inputs that fall to this role, reading nothing yet. `memory_limit`
  // may be 0, and `known` is empty unless the run is resumed.
  Partitions(headwater::Pipeline& pipeline, const InputFlags& flags, std::uint64_t memory_limit,
             const WorkerRole& role, const std::vector<KnownPartition>& known);

  // Refuses flags that cannot work, and opens nothing.
  static void check(headwater::Pipeline pipeline, const InputFlags& flags) {
    const Partitions unopened(pipeline, flags);
  }

  // What each --input names.
  std::vector<std::string> paths() const;

  std::deque<Partition>& all() { return all_; }
  // Adds the partitions that topics have gained to the end of `all`, and returns them.
  std::vector<Partition*> add_new();

 private:
  // One --input flag.
  struct Location {
    std::size_t table;
    std::size_t flag;
    std::string path;
    bool is_sorted = false;
    std::size_t sort_memory = 0;                   // for each partition
    std::size_t count = 0;                         // of its partitions so far
    Input* any = nullptr;                          // one that this worker reads
    std::vector<std::unique_ptr<Input>> gained{};  // while the run was stopped
  };

  Partitions(headwater::Pipeline& pipeline, const InputFlags& flags);
  void open(Location& location, const std::vector<KnownPartition>& known,
            const std::shared_ptr<ReaderThreads>& threads);
  std::optional<std::uint32_t> number_of_next(const Location& location, const Input* input,
                                              const std::vector<KnownPartition>& known);
  Partition& add(Location& location, std::uint32_t number, std::unique_ptr<Input> input);

  headwater::Pipeline& pipeline_;
  const InputFlags& flags_;
  WorkerRole role_;
  std::vector<Table> tables_;
  std::vector<Location> locations_;
  std::vector<std::uint32_t> in_order_;  // by table: how many are numbered in the flags' order
  std::size_t dealt_ = 0;
  std::deque<Partition> all_;
};

}  // namespace hw::cli
