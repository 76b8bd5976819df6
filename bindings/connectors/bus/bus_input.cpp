#include "bindings/connectors/bus/bus_input.hpp"

#include <chrono>
#include <utility>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/bus/message_rows.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kBatchBytes = 4 << 20;
// A topic may never end, so columns that no row has are reported after this many.
constexpr std::uint64_t kRowsToSeeColumns = 1000;
// A row's number is its message's, plus this for each row before it in that message.
constexpr std::uint64_t kRowStride = 10'000'000'000'000;
constexpr std::size_t kMostRowsInMessage = 900'000;  // so that a number has 63 bits
// The bus's word that it is quiet may be this old.
constexpr std::chrono::seconds kOldestQuiet{2};

bool has_passed(std::int64_t time) {
  using std::chrono::microseconds;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::floor<microseconds>(now - kOldestQuiet) > microseconds(time);
}

}  // namespace

BusInput::BusInput(std::unique_ptr<Consumer> consumer, std::shared_ptr<BusSource> source,
                   bool has_siblings)
    : consumer_(std::move(consumer)),
      source_(std::move(source)),
      name_(source_->address.url),
      can_replay_(consumer_->position().has_value()),
      fields_(source_->table, source_->address),
      decoder_(fields_.for_values()) {
  if (has_siblings) name_ += fmt::format(", partition {}", consumer_->partition());
}

BusInput::~BusInput() {
  if (source_->tombstones == 0) return;
  const std::string count = counted(std::exchange(source_->tombstones, 0), "tombstone");
  say(fmt::format("{}: skipped {}", source_->address.url, count));
}

int BusInput::descriptor() const {
  const bool needs_schema = stage_ == Stage::framed && source_->registry;
  return needs_schema ? source_->registry->descriptor() : consumer_->descriptor();
}

// Without the servers, so that a run can resume after the topic has moved to others.
std::string BusInput::kind() const {
  const std::string_view url = source_->address.url;
  const std::size_t scheme = url.find("://");
  return fmt::format("the {} topic {}", url.substr(0, scheme),
                     url.substr(url.find('/', scheme + 3) + 1));
}

Bookmark BusInput::bookmark(const RowBatch& /*batch*/) const {
  return {.offset = stage_ == Stage::done ? consumer_->position().value_or(0) : message_.number,
          .line = rows_given_,
          .parser = {0, decoder_.learnt()},
          .identity = consumer_->identity()};
}

void BusInput::resume(const Bookmark& bookmark, RowBatch& batch) {
  if (can_replay_) {
    rows_given_ = bookmark.line;
    resumed_at_ = bookmark.offset;
  } else {
    last_number_ = bookmark.rows;
  }
  consumer_->start_at(can_replay_ ? bookmark.offset : bookmark.rows, bookmark.identity);
  decoder_.recall(bookmark.parser.learnt);
  batch.give_numbers();
}

std::vector<std::unique_ptr<Input>> BusInput::take_new_partitions() {
  std::vector<std::unique_ptr<Input>> inputs;
  for (std::unique_ptr<Consumer>& consumer : consumer_->take_new_partitions()) {
    inputs.push_back(std::make_unique<BusInput>(std::move(consumer), source_, true));
  }
  return inputs;
}

Input::State BusInput::read(RowBatch& batch) {
  for (std::size_t bytes = 0; batch.room() > 0 && bytes < kBatchBytes;) {
    if (const State state = advance(batch); state != State::busy) {
      if (!batch.empty()) break;
      if (state == State::ended && good_rows_ > 0 && good_rows_ < kRowsToSeeColumns) {
        report_unseen_columns();
      }
      return state;
    }
    if (stage_ == Stage::done) bytes += message_.bytes.size() + 1;
  }
  return State::busy;
}

// Adds at most one row.
Input::State BusInput::advance(RowBatch& batch) {
  if (stage_ == Stage::done) {
    if (const State state = take_message(); state != State::busy) return state;
  }
  if (stage_ == Stage::framed) {
    if (source_->stop_time && message_.time >= source_->stop_time) return State::ended;
    if (const State state = unframe(batch); state != State::busy) return state;
  }
  if (stage_ == Stage::whole) add_whole(batch);
  if (stage_ == Stage::split) add_next_row(batch);
  return State::busy;
}

Input::State BusInput::take_message() {
  switch (consumer_->next(message_)) {
    case Consumer::State::message:
      if (message_.number != resumed_at_) rows_given_ = 0;  // compaction has removed that one
      stage_ = Stage::framed;
      return State::busy;
    case Consumer::State::quiet:
      return source_->stop_time && has_passed(*source_->stop_time) ? State::ended : State::waiting;
    case Consumer::State::behind:
      return State::gathering;
    case Consumer::State::ended:
      break;
  }
  return State::ended;
}

Input::State BusInput::unframe(RowBatch& batch) {
  using Outcome = SchemaRegistry::Outcome;
  if (message_.is_tombstone) {
    ++source_->tombstones;
    finish_message();
    return State::busy;
  }
  value_ = message_.bytes;
  key_ = message_.key ? std::string_view(*message_.key) : std::string_view();
  Outcome outcome = Outcome::decoded;
  std::string* said = nullptr;
  const auto decode = [&](std::string_view& text, std::string& decoded) {
    if (outcome != Outcome::decoded || !is_framed(text)) return;
    outcome = source_->registry->decode(text, *(said = &decoded));
    if (outcome == Outcome::decoded) text = decoded;
  };
  if (source_->registry) {
    if (fields_.reads_key()) decode(key_, decoded_key_);
    decode(value_, decoded_value_);
  } else if (is_framed(value_)) {
    value_.remove_prefix(kFramingBytes);  // JSON needs no schema
  }
  if (value_.starts_with(kByteOrderMark)) value_.remove_prefix(kByteOrderMark.size());
  if (outcome == Outcome::waiting) return State::gathering;
  stage_ = Stage::whole;
  if (outcome == Outcome::malformed) {
    add_row(message_.bytes, Problem{(said == &decoded_key_ ? "the key: " : "") + *said}, batch);
    finish_message();
  }
  return State::busy;
}

// Nearly every message is one row, so that is tried first.
void BusInput::add_whole(RowBatch& batch) {
  std::optional<Problem> problem = decoder_.decode(value_, batch);
  if (problem && !decoder_.was_object()) {
    if (!split_message(value_, kMostRowsInMessage, rows_)) {
      if (is_framed(message_.bytes) && !source_->registry) {
        problem->message += "; if the message is Avro, give --schema-registry URL";
      }
    } else if (rows_.size() > kMostRowsInMessage) {
      problem->message =
          fmt::format("the message has more rows than the limit of {}", kMostRowsInMessage);
    } else if (message_.number >= kRowStride) {
      problem->message =
          fmt::format("from offset {} on, a message can hold only one row", kRowStride);
    } else {
      stage_ = Stage::split;
      return;
    }
  }
  add_row(problem && !decoder_.was_object() ? message_.bytes : value_, std::move(problem), batch);
  finish_message();
}

void BusInput::add_next_row(RowBatch& batch) {
  if (rows_given_ < rows_.size()) {
    add_row(rows_[rows_given_], decoder_.decode(rows_[rows_given_], batch), batch);
    ++rows_given_;
  }
  if (rows_given_ >= rows_.size()) finish_message();
}

void BusInput::add_row(std::string_view text, std::optional<Problem> problem, RowBatch& batch) {
  const std::uint64_t number =
      can_replay_ ? message_.number + rows_given_ * kRowStride : ++last_number_;
  if (!problem && !fields_.empty()) {
    problem = fields_.fill(message_, key_, consumer_->partition(), batch);
  }
  if (problem) {
    batch.reject({number, 0, std::move(*problem), std::string(text)});
  } else {
    batch.keep(1, number, 0);
    if (++good_rows_ == kRowsToSeeColumns) report_unseen_columns();
  }
}

void BusInput::finish_message() {
  stage_ = Stage::done;
  rows_given_ = 0;
}

void BusInput::report_unseen_columns() {
  for (const std::string& column : decoder_.unseen_columns()) {
    if (fields_.fills(column) || !source_->unseen_columns.insert(column).second) continue;
    say(fmt::format("{}: no message so far has {}; if its key differs, give --field {}=PATH", name_,
                    column, column));
  }
}

}  // namespace hw::connectors
