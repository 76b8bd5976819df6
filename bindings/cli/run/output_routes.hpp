#pragma once

#include <headwater/pipeline.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bindings/cli/base/printer.hpp"

namespace hw::cli {

struct BusRoute {
  std::string view;  // empty for every output
  std::string url;
  std::map<std::string, std::size_t, std::less<>> key_columns{};  // by view
};

struct FileRoute {
  headwater::Stream view;
  std::string path;
  Format format;
};

// Where the --output flags send results.
struct OutputRoutes {
  std::vector<BusRoute> buses;
  std::vector<FileRoute> files;
};

// Each flag is [VIEW=]URL or [VIEW=]FILE, and each key [VIEW=]COLUMN. Nothing is opened.
OutputRoutes parse_outputs(const headwater::Pipeline& pipeline,
                           const std::vector<std::string>& flags,
                           const std::vector<std::string>& keys);

// Refuses if two of these files that a run writes are the same, or if one is among `inputs`.
void refuse_overlaps(const std::vector<std::string>& written,
                     const std::vector<std::string>& inputs);

}  // namespace hw::cli
