#include "bindings/connectors/bus/bus_input.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

constexpr std::string_view kTopicField = "@topic";
constexpr std::size_t kBatchBytes = 4 << 20;
// A topic may never end, so columns that no row has are reported after this many.
constexpr std::uint64_t kRowsToSeeColumns = 1000;

// Without the servers, so that a run can resume after the topic has moved to others.
std::string kind_of(std::string_view url) {
  const std::size_t scheme = url.find("://");
  return fmt::format("the {} topic {}", url.substr(0, scheme),
                     url.substr(url.find('/', scheme + 3) + 1));
}

}  // namespace

BusInput::BusInput(std::unique_ptr<Consumer> consumer, const Table& table,
                   const BusAddress& address, std::string name)
    : consumer_(std::move(consumer)),
      bus_(address.bus),
      kind_(kind_of(address.url)),
      name_(std::move(name)),
      topic_columns_(topic_columns(table)),
      decoder_(without_topic_columns(table)),
      cells_(table, NumberParser()) {}

std::vector<BusInput::TopicColumn> BusInput::topic_columns(const Table& table) {
  std::vector<TopicColumn> columns;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::string_view field = table.columns[column].field;
    if (!field.starts_with(kTopicField)) continue;
    field.remove_prefix(kTopicField.size());
    std::size_t level = 0;
    if (field.empty()) {
      columns.push_back({column});
    } else if (field.size() > 1 && field[0] == '.' &&
               std::from_chars(field.begin() + 1, field.end(), level).ptr == field.end()) {
      columns.push_back({column, level});
    }
  }
  return columns;
}

Table BusInput::without_topic_columns(Table table) const {
  // No key of a JSON object matches this, since it is not UTF-8.
  for (const TopicColumn& each : topic_columns_) table.columns[each.column].field.assign(1, '\xff');
  return table;
}

Input::State BusInput::read(RowBatch& batch) {
  for (std::size_t bytes = 0; batch.room() > 0 && bytes < kBatchBytes;) {
    const Consumer::State state = consumer_->next(message_);
    if (state != Consumer::State::message) {
      if (!batch.empty()) break;
      if (state == Consumer::State::quiet) return State::waiting;
      if (state == Consumer::State::behind) return State::gathering;
      if (good_rows_ > 0 && good_rows_ < kRowsToSeeColumns) report_unseen_columns();
      return State::ended;
    }
    bytes += message_.bytes.size();
    if (auto problem = decode(batch)) {
      batch.reject({message_.number, 0, std::move(*problem), std::move(message_.bytes)});
    } else {
      batch.keep(1, message_.number, 0);
      if (++good_rows_ == kRowsToSeeColumns) report_unseen_columns();
    }
  }
  return State::busy;
}

std::optional<Problem> BusInput::decode(RowBatch& batch) {
  if (auto problem = decoder_.decode(message_.bytes, batch)) return problem;
  for (const auto& [column, level] : topic_columns_) {
    std::string_view text = message_.topic;
    if (level) {
      const std::vector<std::string_view> levels = topic_levels(bus_, text);
      text = *level < levels.size() ? levels[*level] : "";
    }
    batch.column(column).forget_from(batch.size());
    if (!cells_.parse(text, column, batch, batch.size())) return cells_.why_not(text, column);
  }
  return std::nullopt;
}

void BusInput::report_unseen_columns() {
  std::vector<std::string> unseen = decoder_.unseen_columns();
  for (const TopicColumn& each : topic_columns_) {
    std::erase(unseen, cells_.table().columns[each.column].name);
  }
  for (const std::string& column : unseen) {
    say(fmt::format("{}: no message so far has {}; if its key differs, give --field {}=PATH", name_,
                    column, column));
  }
}

}  // namespace hw::connectors
