#pragma once

#include <span>

#include "runtime/provenance/model/listener.hpp"
#include "runtime/provenance/tracker/catalog.hpp"
#include "runtime/provenance/tracker/node.hpp"

// Inputs and expiries as a listener takes them: a partition at a time.
namespace hw::tracker {

// The inputs are in the order of their ids.
void send_inputs(std::span<Node* const> inputs, const Catalog& catalog, GraphListener& listener);
// Sorts the ids.
void send_expired(std::span<InputId> ids, Catalog& catalog, GraphListener& listener);

}  // namespace hw::tracker
