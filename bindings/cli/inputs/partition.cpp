#include "bindings/cli/inputs/partition.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/file/reader_threads.hpp"
#include "bindings/connectors/sort/sorted_input.hpp"
#include "bindings/connectors/transport/transport.hpp"

namespace hw::cli {
namespace {

constexpr std::size_t kBatchRows = 4096;
constexpr std::size_t kBatchCells = 64 << 10;
constexpr std::size_t kMostSortMemory = 128 << 20;
constexpr std::size_t kLeastSortMemory = 64 << 10;

struct Named {
  const Table* table;
  std::string path;
};

Named parse_input(const std::string& flag, const std::vector<Table>& tables) {
  const std::size_t equals = flag.find('=');
  if (equals < flag.find("://")) {
    return {&table_named(tables, flag.substr(0, equals), "--input"), flag.substr(equals + 1)};
  }
  if (tables.size() != 1) refuse("--input {} must be TABLE=FILE", flag);
  return {tables.data(), flag};
}

std::vector<Named> parse_inputs(const InputFlags& flags, const std::vector<Table>& tables) {
  std::vector<Named> inputs;
  inputs.reserve(flags.inputs.size());
  for (const std::string& flag : flags.inputs) inputs.push_back(parse_input(flag, tables));
  for (const Table& table : tables) {
    if (std::none_of(inputs.begin(), inputs.end(), [&](auto& in) { return in.table == &table; })) {
      refuse("table {} has no input; give --input {}=FILE", table.name, table.name);
    }
  }
  if (std::count_if(inputs.begin(), inputs.end(), [](auto& in) { return in.path == "-"; }) > 1) {
    refuse("only one --input can be standard input");
  }
  return inputs;
}

// The workers of a cluster share the threads.
std::shared_ptr<ReaderThreads> reader_threads(const InputFlags& flags, const WorkerRole& role) {
  const std::size_t threads =
      (flags.threads != 0 ? flags.threads : available_cores()) / role.workers;
  if (threads < 2) return nullptr;
  return std::make_shared<ReaderThreads>(threads, flags.inputs.size());
}

// An input for each partition. One that another worker reads is left null, where it takes no
// connection to know that it is the only one.
std::vector<std::unique_ptr<Input>> open_inputs(const Named& named, bool is_own, bool to_sort,
                                                InputOptions options) {
  const auto& [table, path] = named;
  const Transport& transport = transport_for(path);
  if (to_sort && transport.is_endless() && !options.stop_at_end) {
    refuse("--sort {}: a topic needs --stop-at-end", table->name);
  }
  // A lookup table is loaded whole before any other row, so it has to end.
  options.stop_at_end |= table->time_column < 0;
  if (is_own || transport.is_partitioned(path, options))
    return transport.open(path, *table, options);
  return std::vector<std::unique_ptr<Input>>(1);
}

}  // namespace

std::vector<std::string> input_paths(const headwater::Pipeline& pipeline, const InputFlags& flags) {
  const std::vector<Table> tables = tables_of(pipeline, flags.files);
  std::vector<std::string> paths;
  for (const Named& named : parse_inputs(flags, tables)) paths.push_back(named.path);
  return paths;
}

std::vector<Partition> open_partitions(headwater::Pipeline& pipeline, const InputFlags& flags,
                                       std::uint64_t memory_limit, const WorkerRole& role) {
  const std::vector<Table> tables = tables_of(pipeline, flags.files);
  const std::vector<Named> inputs = parse_inputs(flags, tables);
  std::set<const Table*> to_sort;
  for (const std::string& name : flags.sorted_tables) {
    const Table& table = table_named(tables, name, "--sort");
    if (table.time_column < 0) refuse("--sort {}: the table has no event_time", name);
    to_sort.insert(&table);
  }
  const std::size_t sorts = std::count_if(inputs.begin(), inputs.end(), [&](const Named& input) {
    return to_sort.contains(input.table);
  });
  const std::size_t sort_memory =
      memory_limit == 0 ? kMostSortMemory : std::min(kMostSortMemory, memory_limit / 4);

  const std::shared_ptr<ReaderThreads> threads = reader_threads(flags, role);
  std::vector<Partition> partitions;
  std::vector<std::uint32_t> counts(tables.size());
  std::size_t dealt = 0;
  for (const Named& named : inputs) {
    const auto& [table, path] = named;
    const std::size_t rows =
        flags.batch_rows != 0
            ? std::min(flags.batch_rows, kBatchRows)
            : std::clamp<std::size_t>(kBatchCells / (table->columns.size() + 1), 16, kBatchRows);
    auto opened = open_inputs(
        named, role.reads(dealt), to_sort.contains(table),
        {file_options(flags.files, tables, *table), flags.bus_config, flags.stop_at_end, threads});
    for (std::unique_ptr<Input>& input : opened) {
      const std::uint32_t number = counts[table - tables.data()]++;
      const headwater::Source source = pipeline.open_source(table->name, number);
      if (!role.reads(dealt++)) {
        role.disown(pipeline, source);
        continue;
      }
      if (to_sort.contains(table)) {
        input = sorted(std::move(input), *table,
                       std::max(kLeastSortMemory, sort_memory / sorts / opened.size()));
      }
      partitions.push_back({table->name, table->time_column, number, std::move(input),
                            RowBatch(*table, rows), source, to_sort.contains(table)});
      partitions.back().bookmark = partitions.back().input->bookmark(partitions.back().batch);
    }
  }
  return partitions;
}

}  // namespace hw::cli
