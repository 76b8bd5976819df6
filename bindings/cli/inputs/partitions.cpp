#include "bindings/cli/inputs/partitions.hpp"

#include <algorithm>
#include <utility>

#include "bindings/connectors/base/console.hpp"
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

// The workers of a cluster share the threads.
std::shared_ptr<ReaderThreads> reader_threads(const InputFlags& flags, const WorkerRole& role) {
  const std::size_t threads =
      (flags.threads != 0 ? flags.threads : available_cores()) / role.workers;
  if (threads < 2) return nullptr;
  return std::make_shared<ReaderThreads>(threads, flags.inputs.size());
}

std::size_t batch_rows(const InputFlags& flags, const Table& table) {
  if (flags.batch_rows != 0) return std::min(flags.batch_rows, kBatchRows);
  return std::clamp<std::size_t>(kBatchCells / (table.columns.size() + 1), 16, kBatchRows);
}

void refuse_unused(const TopicFlags& flags, const std::vector<std::string>& paths) {
  const bool has_topic = std::ranges::any_of(
      paths, [](const std::string& path) { return transport_for(path).is_endless(); });
  if (!has_topic && (!flags.start_at.empty() || !flags.stop_at.empty())) {
    refuse("--start-at and --stop-at are for topics; for a file, use WHERE in the query");
  }
  const bool has_kafka = std::ranges::any_of(
      paths, [](const std::string& path) { return path.starts_with("kafka:"); });
  if (!has_kafka && !flags.group.empty()) refuse("--group needs an --input from Kafka");
}

AtEnd at_end(const InputFlags& flags) {
  return flags.follow ? AtEnd::wait : flags.keep_open ? AtEnd::stop : AtEnd::close;
}

void refuse_what_cannot_stay_open(const InputFlags& flags, const std::string& path,
                                  const Table& table, bool is_sorted) {
  const bool is_topic = transport_for(path).is_endless();
  if (is_sorted && (flags.keep_open || (flags.follow && !is_topic))) {
    refuse(
        "--sort {} needs all the rows at once, so it cannot go with {}; give the table a lateness",
        table.name, flags.follow ? "--follow" : "--keep-open");
  }
  if (flags.keep_open && is_topic && !table.is_lookup() && !flags.topics.stop_at_end &&
      flags.topics.stop_at.empty()) {
    refuse(
        "--keep-open stops at the end of the inputs, so a topic needs --stop-at-end or --stop-at");
  }
}

}  // namespace

Partitions::Partitions(headwater::Pipeline& pipeline, const InputFlags& flags,
                       std::uint64_t memory_limit, const WorkerRole& role,
                       const std::vector<KnownPartition>& known)
    : Partitions(pipeline, flags) {
  role_ = role;
  const std::size_t sort_memory =
      (memory_limit == 0 ? kMostSortMemory : std::min(kMostSortMemory, memory_limit / 4)) /
      std::max<std::size_t>(std::ranges::count_if(locations_, &Location::is_sorted), 1);
  const std::shared_ptr<ReaderThreads> threads = reader_threads(flags, role);
  for (Location& location : locations_) {
    location.sort_memory = sort_memory;
    open(location, known, threads);
  }
}

Partitions::Partitions(headwater::Pipeline& pipeline, const InputFlags& flags)
    : pipeline_(pipeline),
      flags_(flags),
      tables_(tables_of(pipeline, flags.files)),
      in_order_(tables_.size()) {
  const auto index_of = [&](std::string_view name, std::string_view flag) -> std::size_t {
    return &table_named(tables_, name, flag) - tables_.data();
  };
  std::vector<std::size_t> counts(tables_.size());
  for (const std::string& flag : flags_.inputs) {
    const std::size_t equals = flag.find('=');
    const bool names_table = equals < flag.find("://");
    if (!names_table && tables_.size() != 1) refuse("--input {} must be TABLE=FILE", flag);
    const std::size_t table = names_table ? index_of(flag.substr(0, equals), "--input") : 0;
    locations_.push_back({table, counts[table]++, flag.substr(names_table ? equals + 1 : 0)});
  }
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    if (counts[table] == 0)
      refuse("table {0} has no input; give --input {0}=FILE", tables_[table].name);
  }
  if (std::ranges::count(locations_, "-", &Location::path) > 1) {
    refuse("only one --input can be standard input");
  }
  for (const std::string& name : flags_.sorted_tables) {
    const std::size_t table = index_of(name, "--sort");
    if (tables_[table].is_lookup()) refuse("--sort {}: the table has no event_time", name);
    if (tables_[table].time_column == Table::kGeneratedTime) {
      refuse(
          "--sort {}: its event time is generated, which happens after files are read; sort the "
          "file first, or give the table a lateness",
          name);
    }
    for (Location& location : locations_) location.is_sorted |= location.table == table;
  }
  refuse_unused(flags.topics, paths());
  for (const Location& location : locations_) {
    refuse_what_cannot_stay_open(flags, location.path, tables_[location.table], location.is_sorted);
  }
}

std::vector<std::string> Partitions::paths() const {
  std::vector<std::string> paths(locations_.size());
  std::ranges::transform(locations_, paths.begin(), &Location::path);
  return paths;
}

void Partitions::open(Location& location, const std::vector<KnownPartition>& known,
                      const std::shared_ptr<ReaderThreads>& threads) {
  const Table& table = tables_[location.table];
  const Transport& transport = transport_for(location.path);
  InputOptions options{file_options(flags_.files, tables_, table), flags_.bus_config,
                       topic_options(flags_.topics, tables_, table), threads, at_end(flags_)};
  if (location.is_sorted && transport.is_endless() && !options.topic.stop_at_end &&
      !options.topic.stop_time) {
    refuse("--sort {}: a topic needs --stop-at-end or --stop-at", table.name);
  }
  // The checkpoint says where to go on, but what is sorted has to be read again.
  if (!known.empty() && !location.is_sorted) options.topic.start = {};

  // Another worker's input stays null, where it takes no connection to know that it is just one.
  auto inputs = role_.reads(dealt_) || transport.is_partitioned(location.path, options)
                    ? transport.open(location.path, table, options)
                    : std::vector<std::unique_ptr<Input>>(1);
  location.sort_memory = std::max(kLeastSortMemory, location.sort_memory / inputs.size());
  const std::size_t first = all_.size();
  bool has_ended = true;
  for (std::unique_ptr<Input>& input : inputs) {
    if (input && role_.reads(dealt_)) {
      location.any = input.get();
      if (location.is_sorted) input = sorted(std::move(input), table, location.sort_memory);
    }
    const std::optional<std::uint32_t> number = number_of_next(location, input.get(), known);
    if (!number) {
      location.gained.push_back(std::move(input));
    } else if (role_.reads(dealt_++)) {
      add(location, *number, std::move(input));
    } else {
      ++location.count;
      role_.disown(pipeline_, pipeline_.open_source(table.name, *number));
    }
  }
  for (std::size_t i = first; i < all_.size(); ++i) {
    has_ended &= std::ranges::any_of(known, [&](const KnownPartition& old) {
      return old.has_ended && old.number == all_[i].number && old.table == table.name;
    });
  }
  if (has_ended) {
    location.gained.clear();
    location.any = nullptr;
  }
}

// Nothing for a partition that its topic has gained since the checkpoint.
std::optional<std::uint32_t> Partitions::number_of_next(const Location& location,
                                                        const Input* input,
                                                        const std::vector<KnownPartition>& known) {
  std::uint32_t& in_order = in_order_[location.table];
  if (known.empty() || location.count == 0) return in_order++;
  if (!location.gained.empty()) return std::nullopt;
  const auto found = std::ranges::find_if(known, [&](const KnownPartition& old) {
    return old.table == tables_[location.table].name &&
           (old.origin ? old.origin == Origin{location.flag, location.count}
                       : old.number == in_order && old.kind == input->kind());
  });
  if (found == known.end()) return std::nullopt;
  if (found->number == in_order) ++in_order;
  return found->number;
}

Partition& Partitions::add(Location& location, std::uint32_t number, std::unique_ptr<Input> input) {
  const Table& table = tables_[location.table];
  all_.push_back({table.name, table.time_column, number, Origin{location.flag, location.count++},
                  std::move(input), RowBatch(table, batch_rows(flags_, table)),
                  pipeline_.open_source(table.name, number), location.is_sorted});
  Partition& partition = all_.back();
  partition.bookmark = partition.input->bookmark(partition.batch);
  return partition;
}

std::vector<Partition*> Partitions::add_new() {
  std::vector<Partition*> added;
  for (Location& location : locations_) {
    if (location.any == nullptr) continue;
    const Table& table = tables_[location.table];
    auto inputs = std::exchange(location.gained, {});
    for (std::unique_ptr<Input>& input : location.any->take_new_partitions()) {
      inputs.push_back(location.is_sorted ? sorted(std::move(input), table, location.sort_memory)
                                          : std::move(input));
    }
    if (!inputs.empty() && role_.workers > 1) {
      fail("{}: the topic grew from {} to {} partitions; start the cluster again to read them all",
           location.path, location.count, location.count + inputs.size());
    }
    for (std::unique_ptr<Input>& input : inputs) {
      const auto number = std::ranges::count(all_, table.name, &Partition::table);
      say(fmt::format("{} is new, and is read as partition {} of {}", input->name(), number,
                      table.name));
      added.push_back(&add(location, number, std::move(input)));
    }
  }
  return added;
}

}  // namespace hw::cli
