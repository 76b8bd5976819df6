#pragma once

#include <filesystem>
#include <headwater/feed.hpp>
#include <map>

#include "bindings/cli/base/query.hpp"
#include "bindings/cli/restart/positions.hpp"

namespace hw::cli {

// Reads inputs from their start for a changed query, and records them in a temporary journal.
class Reread {
 public:
  Reread(const Query& query, InputFlags flags);

  const Positions& positions() const { return positions_; }
  std::string save_positions() { return positions_.save(); }

  void load_lookup(const std::string& table);
  // Reads the tables in `old_names` as far as `saved` says that they had been read.
  void read_streams(std::string_view saved, const std::map<std::string, std::string>& old_names);
  // Puts all that has been read on disk, and gives the journal.
  std::string journal();

 private:
  struct Folder {
    Folder();
    ~Folder();
    std::string path;
  };

  // False at the input's end.
  bool push_batch(Partition& partition);

  InputFlags flags_;
  Folder folder_;
  headwater::Feed feed_;
  headwater::Pipeline pipeline_;
  Partitions partitions_;
  Positions positions_;
};

}  // namespace hw::cli
