#include "bindings/cli/run/output_routes.hpp"

#include <filesystem>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

namespace fs = std::filesystem;

// An empty name means the only output.
headwater::Stream output_named(const headwater::Pipeline& pipeline, std::string_view name,
                               std::string_view flag) {
  std::vector<headwater::Stream> similar;
  std::string names;
  for (const headwater::Stream stream : pipeline.streams()) {
    if (stream->kind != HEADWATER_OUTPUT) continue;
    if (stream.name() == name) return stream;
    if (name.empty() || equal_ignoring_case(stream.name(), name)) similar.push_back(stream);
    names.append(names.empty() ? "" : ", ").append(stream.name());
  }
  if (similar.empty()) refuse("--output {}: the outputs are {}", name, names);
  if (name.empty() && similar.size() > 1) {
    refuse("--output {0}: a file holds one of {1}; write --output VIEW={0}", flag, names);
  }
  return similar.back();
}

std::size_t key_column(headwater::Stream view, std::string_view name) {
  std::optional<std::size_t> similar;
  for (std::size_t column = 0; column < view.columns().size(); ++column) {
    const std::string_view own = headwater::view(view.columns()[column].name);
    if (own == name) return column;
    if (equal_ignoring_case(own, name)) similar = column;
  }
  if (!similar) refuse("--output-key: {} has no column {}", view.name(), name);
  return *similar;
}

void set_key(const headwater::Pipeline& pipeline, std::string_view flag,
             std::vector<BusRoute>& routes) {
  const std::size_t equals = flag.find('=');
  const std::string_view chosen = equals == std::string_view::npos
                                      ? ""
                                      : output_named(pipeline, flag.substr(0, equals), flag).name();
  bool is_used = false;
  for (const headwater::Stream view : pipeline.streams()) {
    if (view->kind != HEADWATER_OUTPUT || (!chosen.empty() && chosen != view.name())) continue;
    for (BusRoute& route : routes) {
      if (!route.url.starts_with("kafka:") || (!route.view.empty() && route.view != view.name())) {
        continue;
      }
      route.key_columns[std::string(view.name())] = key_column(view, flag.substr(equals + 1));
      is_used = true;
    }
  }
  if (!is_used)
    refuse("--output-key {} needs an --output to Kafka; other buses have no keys", flag);
}

Format format_of(std::string_view path) {
  if (path.empty() || path == "-") refuse("--output needs a URL or a file, such as /dev/stdout");
  const std::string extension = fs::path(path).extension();
  if (equal_ignoring_case(extension, ".csv")) return Format::csv;
  for (const std::string_view known : {"", ".jsonl", ".ndjson", ".json"}) {
    if (equal_ignoring_case(extension, known)) return Format::jsonl;
  }
  refuse("--output {}: a file's name says its format, and must end in .csv or .jsonl", path);
}

// Two writers may share a terminal, a pipe or /dev/null.
bool are_one_file(const fs::path& a, const fs::path& b) {
  std::error_code unknown;
  if (fs::exists(a, unknown))
    return fs::is_regular_file(a, unknown) && fs::equivalent(a, b, unknown);
  const fs::path resolved = fs::weakly_canonical(fs::absolute(a), unknown);
  return !unknown && resolved == fs::weakly_canonical(fs::absolute(b), unknown);
}

}  // namespace

OutputRoutes parse_outputs(const headwater::Pipeline& pipeline,
                           const std::vector<std::string>& flags,
                           const std::vector<std::string>& keys) {
  OutputRoutes routes;
  for (const std::string_view flag : flags) {
    const std::size_t scheme_end = flag.find("://");
    const std::size_t equals = flag.find('=');
    const bool names_view = equals < scheme_end;
    const std::string_view view = names_view ? flag.substr(0, equals) : "";
    const std::string target(names_view ? flag.substr(equals + 1) : flag);
    if (scheme_end == std::string_view::npos) {
      routes.files.push_back({output_named(pipeline, view, target), target, format_of(target)});
    } else {
      routes.buses.push_back(
          {std::string(view.empty() ? view : output_named(pipeline, view, target).name()), target});
    }
  }
  for (const std::string& key : keys) set_key(pipeline, key, routes.buses);
  return routes;
}

void refuse_overlaps(const std::vector<std::string>& written,
                     const std::vector<std::string>& inputs) {
  for (auto path = written.begin(); path != written.end(); ++path) {
    for (const std::string& input : inputs) refuse_to_overwrite(*path, input);
    for (auto other = written.begin(); other != path; ++other) {
      if (are_one_file(*path, *other))
        refuse("{} would be written twice; name another file", *path);
    }
  }
}

}  // namespace hw::cli
