#include "bindings/cli/restart/reread.hpp"

#include <algorithm>

#include "bindings/connectors/base/interrupt.hpp"

namespace hw::cli {
namespace {

InputFlags to_the_end(InputFlags flags) {
  flags.follow = flags.keep_open = false;
  flags.topics.group.clear();
  return flags;
}

}  // namespace

Reread::Folder::Folder() : path(std::filesystem::temp_directory_path() / "headwater-XXXXXX") {
  if (::mkdtemp(path.data()) == nullptr) fail_to("create", path);
}

Reread::Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Reread::Reread(const Query& query, InputFlags flags)
    : flags_(to_the_end(std::move(flags))),
      pipeline_(
          open_query(query, {{"keep_results", "false"}, {"keep_rejections", "false"}}, &feed_)),
      partitions_(pipeline_, flags_, 0, {}, {}),
      positions_(partitions_.all(), flags_.files) {
  // Only the recording is wanted, and all of it.
  feed_.journal(folder_.path, {{"record", "36500 days"}, {"retain_size", "64MiB"}});
}

bool Reread::push_batch(Partition& partition) {
  if (interrupted() != 0) fail("interrupted; the query has not been changed");
  RowBatch& batch = partition.batch;
  batch.clear();
  const Input::State state = partition.input->read(batch);
  partition.bookmark = partition.input->bookmark(batch);
  if (state == Input::State::waiting) {
    const int descriptor = partition.input->descriptor();
    wait_for({&descriptor, 1}, std::chrono::milliseconds(50));
  }
  if (state != Input::State::busy)
    return state == Input::State::waiting || state == Input::State::gathering;
  for (std::size_t row = 0; row < batch.size();)
    row += pipeline_.push_batch(partition.source, batch.from(row));
  if (const auto& malformed = batch.malformed())
    pipeline_.push_malformed(partition.source, malformed->problem.message, malformed->number);
  return true;
}

void Reread::load_lookup(const std::string& table) {
  positions_.save();  // which takes the files' fingerprints
  for (Partition& partition : partitions_.all()) {
    if (partition.table != table || partition.has_ended) continue;
    while (push_batch(partition)) continue;
    pipeline_.close_source(partition.source);
    partition.has_ended = true;
  }
}

void Reread::read_streams(std::string_view saved,
                          const std::map<std::string, std::string>& old_names) {
  std::vector<std::pair<Partition*, std::uint64_t>> unread;  // each with its count of rows
  for (Partition& partition : partitions_.all()) {
    if (partition.time_column == Table::kNoTime) {
      load_lookup(partition.table);
    } else if (const auto old = old_names.find(partition.table); old != old_names.end()) {
      const std::uint64_t rows = Positions::rows_in(saved, old->second, partition.number);
      if (rows > 0) unread.emplace_back(&partition, rows);
    }
  }
  // They go at the same pace, so that little state waits for the slowest.
  while (!unread.empty()) {
    const auto slowest = std::ranges::min_element(unread, {}, [](const auto& entry) {
      return static_cast<double>(entry.first->bookmark.rows) / static_cast<double>(entry.second);
    });
    if (!push_batch(*slowest->first) || slowest->first->bookmark.rows >= slowest->second)
      unread.erase(slowest);
  }
}

std::string Reread::journal() {
  pipeline_.poll();
  pipeline_.save();
  return folder_.path;
}

}  // namespace hw::cli
