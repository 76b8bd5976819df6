#pragma once

#include <headwater/rows.hpp>
#include <memory>
#include <string>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/file.hpp"

namespace hw::cli {

// Writes results and their ancestors in some format. A node comes once, and before its edges.
class GraphWriter {
 public:
  struct Node {
    std::string_view kind;  // "input", "step" or "result"
    std::string id;         // of a step: its result's, then its own, as alerts:7/daily#2
    headwater::Row row;
  };

  virtual ~GraphWriter() = default;

  virtual void node(const Node& node) = 0;
  // An input that has come, with the columns that a changed query gave its table.
  virtual void node_again(const Node& /*node*/) {}
  virtual void edge(const std::string& child, const std::string& parent) = 0;
  // From a result straight to each of its inputs, for a format in which paths are hard to follow.
  virtual void cause(const std::string& /*result*/, const std::string& /*input*/) {}
  virtual void finish() = 0;
};

std::unique_ptr<GraphWriter> dot_writer(File file, const std::string& run);
std::unique_ptr<GraphWriter> prov_writer(File file, const std::string& run);
// The file is empty.
std::unique_ptr<GraphWriter> sqlite_writer(const std::string& path, const std::string& run);

}  // namespace hw::cli
