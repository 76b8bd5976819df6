#pragma once

#include "capi/src/journal/handle.hpp"
#include "forward/recording/query_files.hpp"
#include "forward/recording/recording.hpp"

namespace hw::capi {

// Throws Code::not_found, and says why, for a run whose query is not known.
Recording recording_of(const headwater_journal& journal, const RunIndex& run);

// The query that gave the cursor's result.
std::optional<QueryInForce> query_of(const headwater_journal& journal, ResultCursor& found);

}  // namespace hw::capi
