#pragma once

#include <headwater/change.hpp>

#include "bindings/cli/base/query.hpp"
#include "bindings/cli/run/arguments.hpp"

namespace hw::cli {

// What it would take for the run in `journal` to go on from `checkpoint` with the query.
headwater::Change open_change(const std::string& journal, std::string_view checkpoint,
                              const Query& query, headwater::Options options = {});

struct PreparedChange {
  headwater::Checkpoint checkpoint;
  std::string report;
};

// Nothing if the journal's checkpoint has the query and its lookup files already. If the run
// must first catch up, `checkpoint` becomes the one that it then stores.
std::optional<PreparedChange> prepare_change(const RunArguments& arguments, const Query& query,
                                             std::string& checkpoint);
// Replaces the journal's checkpoint. Until then, the old run can still be resumed.
void commit_change(const std::string& journal, const PreparedChange& change);

}  // namespace hw::cli
