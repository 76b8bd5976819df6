#pragma once

#include <optional>
#include <string>

#include "forward/wire/frame.hpp"
#include "runtime/provenance/model/figures.hpp"

// The file in which a run leaves its latest figures. Nothing depends on it, so it is never synced.
namespace hw {

// Nothing if there is no such file, or it is damaged or of a later version.
std::optional<Figures> load_figures(const std::string& directory, const RunId& run);

// Replaces the file, and adds Stat::noted_at. Returns false if it could not.
bool save_figures(const std::string& directory, const RunId& run, Figures figures);

}  // namespace hw
