#pragma once

#include <headwater/change.hpp>

#include "bindings/cli/base/query.hpp"
#include "bindings/cli/run/arguments.hpp"

namespace hw::cli {

// What it would take for the run in `journal` to go on from `checkpoint` with the query.
headwater::Change open_change(const std::string& journal, std::string_view checkpoint,
                              const Query& query, headwater::Options options = {});

// Replaces the journal's checkpoint with one of the query, unless it has that and its lookup files
// already. If this fails or is killed, the old run can still be resumed.
void change_query(const RunArguments& arguments, const Query& query);

}  // namespace hw::cli
