#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/base/file.hpp"

namespace hw::connectors {

// A stable merge sort of records by key. Runs that outgrow its memory go to a temporary file.
class Sorter {
 public:
  explicit Sorter(std::size_t memory) : memory_(memory) {}

  void add(std::int64_t key, std::string_view record);
  // Call it once, between the last `add` and the first `next`.
  void finish();
  // Borrowed until the next call.
  std::optional<std::string_view> next();

 private:
  struct Entry {
    std::int64_t key;
    std::uint32_t offset;
    std::uint32_t size;
  };

  // In the file, each record follows its Entry.
  struct Run {
    std::uint64_t offset;
    std::uint64_t end;
    std::string buffer;
    std::size_t used = 0;
    Entry head{};
  };

  void sort_entries();
  void spill();
  std::string_view take(Run& run, std::size_t bytes);
  void enqueue(std::size_t run);

  std::size_t memory_;
  std::string records_;
  std::vector<Entry> entries_;
  std::size_t next_entry_ = 0;

  std::optional<File> file_;
  std::vector<Run> runs_;
  std::vector<std::pair<std::int64_t, std::size_t>> heads_;  // a heap of keys and their runs
  std::optional<std::size_t> lent_run_;
};

}  // namespace hw::connectors
