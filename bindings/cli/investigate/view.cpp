// Fills the page with its data, which bindings/console/view/data.js describes.

#include <map>
#include <tuple>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/investigate/destination.hpp"
#include "bindings/cli/investigate/selection.hpp"
#include "bindings/cli/investigate/stream_versions.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/console/view_page.hpp"

namespace hw::cli {
namespace {

constexpr std::size_t kMostDataBytes = std::size_t{32} << 20;

std::string& next_item(std::string& list) {
  return list.empty() || list.back() == '[' ? list : list += ',';
}

void append_integer(std::string& out, std::int64_t value) { out += std::to_string(value); }

class PageData {
 public:
  void add(headwater::ExplanationView why) {
    std::vector<std::int64_t> places;
    places.reserve(why->input_count);
    for (const headwater::Row input : why.inputs()) places.push_back(place_of(input));
    const auto append_derived = [&](headwater::Row row) {
      append_row(next_item(results_) += '[', row);
      results_ += ",[";
      for (const headwater::Row parent : row.parents()) {
        append_integer(next_item(results_), is_step(*parent, *why)
                                                ? why->steps - &*parent - 1
                                                : places[&*parent - why->inputs]);
      }
      results_ += "]]";
      check_size();
    };
    next_item(results_) += '[';
    append_derived(why.result());
    for (const headwater::Row step : why.steps()) append_derived(step);
    results_ += ']';
    last_time_ = why.result()->time;
    ++result_count_;
  }

  std::string json(Selection& selection) const {
    std::string live;
    const std::vector<bool> is_live = selection.journal().live(ids_);
    for (std::size_t input = 0; input < ids_.size(); ++input) {
      if (is_live[input]) append_integer(next_item(live), static_cast<std::int64_t>(input));
    }
    std::string losses;
    for (const std::string& loss : selection.losses()) {
      std::string printable;
      append_printable(printable, loss);
      append_json_string(next_item(losses), printable);
    }
    return fmt::format(R"({{"run":"{}","state":"{}","losses":[{}],"streams":[{}],"live":[{}],)"
                       R"("inputs":[{}],"results":[{}]}})",
                       selection.run(), state_name(selection.journal().runs()[0].state), losses,
                       streams_, live, inputs_, results_);
  }

  std::string summary() const {
    return counted(result_count_, "result") + " and " + counted(ids_.size(), "input");
  }

 private:
  // It outlasts the explanation that brought it.
  struct KnownName {
    StreamVersions versions;
    std::vector<std::size_t> places;  // of each version, among the page's streams
    headwater_stream name_only{};
  };

  struct KnownStream {
    std::size_t place;
    const headwater_stream* name_only;
  };

  KnownStream known(headwater::Stream stream) {
    auto& [name, entry] = *known_.try_emplace(std::string(stream.name())).first;
    entry.name_only.name = headwater::text(name);
    const std::size_t version = entry.versions.add(stream).number;
    if (version == entry.places.size()) entry.places.push_back(add_stream(stream));
    return {entry.places[version], &entry.name_only};
  }

  std::size_t add_stream(headwater::Stream stream) {
    append_json_string(next_item(streams_) += R"({"name":)", stream.name());
    streams_ += fmt::format(R"(,"timeColumn":{},"columns":[)", stream->time_column);
    for (const headwater_field& column : stream.columns()) {
      append_json_string(next_item(streams_) += R"({"name":)", headwater::view(column.name));
      streams_ += fmt::format(R"(,"type":"{}"}})", type_name(column.type));
    }
    streams_ += "]}";
    return stream_count_++;
  }

  std::int64_t place_of(headwater::Row input) {
    const KnownStream table = known(input.stream());
    const headwater_id id{table.name_only, input->id.number, input->id.partition};
    const auto [entry, is_new] =
        places_.try_emplace({table.place, id.partition, id.number}, ids_.size());
    if (is_new) {
      ids_.push_back(id);
      append_row(next_item(inputs_) += '[', input, false);
      inputs_ += ']';
      check_size();
    }
    return entry->second;
  }

  // Cells and numbers are text, as JavaScript would round those above 2^53.
  void append_row(std::string& out, headwater::Row row, bool with_time = true) {
    append_integer(out, static_cast<std::int64_t>(known(row.stream()).place));
    append_id_suffix(out += ",\"", row->id);
    out += "\",[";
    for (const headwater::Value value : row.values()) {
      cell_.clear();
      append_plain(cell_, *value);
      if (value.is_null()) {
        next_item(out) += "null";
      } else {
        append_json_string(next_item(out), cell_);
      }
    }
    out += ']';
    if (with_time) out += fmt::format(",\"{}\"", format_time(row->time));
  }

  void check_size() const {
    if (inputs_.size() + results_.size() <= kMostDataBytes) return;
    const std::string reached =
        result_count_ == 0 ? "its first result"
                           : fmt::format("{}, the last at {}", counted(result_count_, "result"),
                                         format_time(last_time_));
    fail(
        "a page holds at most {} MiB of rows, and this one is full with {}. Choose fewer with "
        "--view, --from and --to, or by their ids; `export` has no limit",
        kMostDataBytes >> 20, reached);
  }

  std::map<std::string, KnownName> known_;
  std::size_t stream_count_ = 0;
  std::map<std::tuple<std::size_t, std::uint32_t, std::uint64_t>, std::int64_t> places_;
  std::vector<headwater_id> ids_;
  std::string streams_;
  std::string inputs_;
  std::string results_;
  std::string cell_;
  std::uint64_t result_count_ = 0;
  std::int64_t last_time_ = 0;
};

// With no '<' in it, nothing in the data can end its element or start a comment.
void append_inert(std::string& out, std::string_view json) {
  for (const char byte : json) {
    if (byte == '<') {
      out += "\\u003c";
    } else {
      out += byte;
    }
  }
}

}  // namespace

int write_page(const Inquiry& inquiry) {
  Selection selection(inquiry);
  PageData data;
  selection.for_each_explanation([&](headwater::ExplanationView why) { data.add(why); });

  constexpr std::string_view kPage = kViewPage;
  constexpr std::string_view kMarker = "\"DATA\"";
  const std::size_t marker = kPage.find(kMarker);
  std::string page(kPage.substr(0, marker));
  append_inert(page, data.json(selection));
  page += kPage.substr(marker + kMarker.size());

  Destination destination(inquiry.output);
  destination.open().write(page);
  destination.commit();
  say("the page has " + data.summary());
  return selection.exit_status();
}

}  // namespace hw::cli
