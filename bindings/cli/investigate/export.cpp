#include <algorithm>
#include <bitset>
#include <map>
#include <vector>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/investigate/destination.hpp"
#include "bindings/cli/investigate/graph_writer.hpp"
#include "bindings/cli/investigate/selection.hpp"
#include "bindings/cli/investigate/stream_versions.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"

namespace hw::cli {
namespace {

// Joins explanations into one graph, in which results share their inputs.
class GraphBuilder {
 public:
  explicit GraphBuilder(GraphWriter& writer) : writer_(writer) {}

  void add(headwater::ExplanationView why) {
    const std::string result = why.result().id();
    const auto id_of = [&](headwater::Row row) {
      if (!is_step(*row, *why)) return row.id();
      return fmt::format("{}/{}#{}", result, row.stream().name(), row->id.number);
    };
    const auto add_edges = [&](headwater::Row row) {
      const std::string child = id_of(row);
      for (const headwater::Row parent : row.parents()) writer_.edge(child, id_of(parent));
    };
    writer_.node({"result", result, why.result()});
    for (const headwater::Row step : why.steps()) writer_.node({"step", id_of(step), step});
    for (const headwater::Row input : why.inputs()) {
      const std::string id = input.id();
      add_input({"input", id, input});
      writer_.cause(result, id);
    }
    add_edges(why.result());
    for (const headwater::Row step : why.steps()) add_edges(step);
  }

 private:
  static constexpr std::size_t kPage = 256;

  struct WrittenInputs {
    StreamVersions versions;
    // By page and partition, and then by version.
    std::map<std::pair<std::uint64_t, std::uint32_t>, std::vector<std::bitset<kPage>>> pages;
  };

  void add_input(const GraphWriter::Node& input) {
    const headwater_id& id = input.row->id;
    WrittenInputs& table = written_[std::string(input.row.stream().name())];
    const std::size_t version = table.versions.add(input.row.stream()).number;
    auto& pages = table.pages[{id.number / kPage, id.partition}];
    pages.resize(table.versions.count());
    const std::size_t bit = id.number % kPage;
    if (pages[version][bit]) return;
    if (std::ranges::any_of(pages, [&](const auto& page) { return page[bit]; })) {
      writer_.node_again(input);
    } else {
      writer_.node(input);
    }
    pages[version].set(bit);
  }

  GraphWriter& writer_;
  std::map<std::string, WrittenInputs> written_;
};

std::unique_ptr<GraphWriter> make_writer(const std::string& format, const Destination& destination,
                                         const std::string& run) {
  if (format == "dot") return dot_writer(destination.open(), run);
  if (format == "prov") return prov_writer(destination.open(), run);
  if (destination.draft().empty()) refuse("a SQLite database needs a file: name one with -o");
  return sqlite_writer(destination.draft(), run);
}

}  // namespace

int export_graph(const Inquiry& inquiry) {
  Selection selection(inquiry);
  catch_interrupts();  // so that the draft is removed
  Destination destination(inquiry.output);
  const auto writer = make_writer(inquiry.export_format, destination, selection.run());
  GraphBuilder graph(*writer);
  selection.for_each_explanation([&](headwater::ExplanationView why) {
    if (interrupted() != 0) fail("interrupted");
    graph.add(why);
  });
  writer->finish();
  destination.commit();
  return selection.exit_status();
}

}  // namespace hw::cli
