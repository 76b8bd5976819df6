#pragma once

#include <span>

#include "runtime/provenance/model/announcer.hpp"
#include "runtime/provenance/tracker/stream_registry.hpp"

namespace hw::tracker {

// Gives the announcer the rows of these inputs, which are in the order of their ids, and has it
// send them.
void announce_nodes(std::span<AncestryNode* const> inputs, const StreamRegistry& streams,
                    Announcer& announcer);

}  // namespace hw::tracker
