#include <fmt/core.h>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/output.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/investigate/graph_writer.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

// A label must stay readable, and within the 16 KiB that Graphviz allows a string.
constexpr std::size_t kLineBytes = 80;
constexpr std::size_t kMostCells = 20;

// Graphviz gives a meaning to backslashes and to entities.
void append_escaped(std::string& out, std::string_view text) {
  std::string printable;
  append_printable(printable, text, "", "\\");
  for (const char byte : printable) {
    if (byte == '"' || byte == '\\') out += '\\';
    out += byte;
    if (byte == '&') out += "amp;";
  }
}

class DotWriter final : public GraphWriter {
 public:
  DotWriter(File file, const std::string& run) : output_(std::move(file)), out_(output_.text()) {
    out_ += fmt::format("digraph \"{}\" {{\n", run);
    out_ +=
        "  rankdir=LR\n  node [shape=box, style=filled, fontname=\"sans-serif\", fontsize=10]\n";
  }

  void node(const Node& node) override {
    append_name(node.id);
    const char* colour = node.kind == "result" ? "#c9dcff"
                         : node.kind == "step" ? "#eeeeee"
                                               : "white";
    out_ += fmt::format(" [class={}, fillcolor=\"{}\", label=\"", node.kind, colour);
    append_line(node.id);
    if (node.row->time != HEADWATER_NO_TIME) append_line(format_time(node.row->time));
    const auto columns = node.row.stream().columns();
    for (std::size_t column = 0; column < std::min(columns.size(), kMostCells); ++column) {
      if (std::cmp_equal(column, node.row.stream()->time_column)) continue;
      std::string line = fmt::format("{} = ", headwater::view(columns[column].name));
      append_plain(line, node.row->values[column]);
      append_line(node.row->values[column].type == HEADWATER_NULL ? line + "NULL" : line);
    }
    if (columns.size() > kMostCells) append_line("…");
    out_ += "\"]";
    output_.end_line();
  }

  void edge(const std::string& child, const std::string& parent) override {
    append_name(parent);
    out_ += " ->";
    append_name(child, " ");
    output_.end_line();
  }

  void finish() override {
    out_ += "}\n";
    output_.flush();
  }

 private:
  void append_name(std::string_view id, std::string_view indent = "  ") {
    append_escaped(out_.append(indent) += '"', id);
    out_ += '"';
  }

  void append_line(std::string_view text) {
    append_escaped(out_, cut_to(text, kLineBytes));
    out_ += text.size() > kLineBytes ? "…\\l" : "\\l";
  }

  Output output_;
  std::string& out_;
};

}  // namespace

std::unique_ptr<GraphWriter> dot_writer(File file, const std::string& run) {
  return std::make_unique<DotWriter>(std::move(file), run);
}

}  // namespace hw::cli
