#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bindings/cli/bus/client.hpp"
#include "bindings/cli/read/cell_parser.hpp"
#include "bindings/cli/read/input.hpp"
#include "bindings/cli/read/json_decoder.hpp"

namespace hw::cli {

// One partition of a topic, whose messages are JSON rows.
class BusInput final : public Input {
 public:
  BusInput(std::unique_ptr<Consumer> consumer, const Table& table, std::string bus,
           std::string name);

  State read(RowBatch& batch) override;
  int descriptor() const override { return consumer_->descriptor(); }
  const std::string& name() const override { return name_; }

  // The offset or sequence number to go on from, after the last row that `read` gave. Nothing for
  // MQTT, which cannot replay.
  std::optional<std::uint64_t> position() const { return consumer_->position(); }
  // Only before the first `read`. Fails if the bus no longer has that position. MQTT cannot go
  // back, so there it only sets the number of the next row.
  void start_at(std::uint64_t position) { consumer_->start_at(position); }

  bool can_replay() const override { return position().has_value(); }
  Bookmark bookmark(const RowBatch& /*batch*/) const override {
    return {.offset = position().value_or(0)};
  }
  void resume(const Bookmark& bookmark, RowBatch& batch) override {
    start_at(can_replay() ? bookmark.offset : bookmark.rows + 1);
    batch.give_numbers();
  }

 private:
  struct TopicColumn {
    std::size_t column;
    std::optional<std::size_t> level;
  };

  static std::vector<TopicColumn> topic_columns(const Table& table);
  Table without_topic_columns(Table table) const;
  std::optional<Problem> decode(RowBatch& batch);
  void report_unseen_columns();

  std::unique_ptr<Consumer> consumer_;
  std::string bus_;
  std::string name_;
  std::vector<TopicColumn> topic_columns_;
  JsonDecoder decoder_;
  CellParser cells_;
  Message message_;
  std::uint64_t good_rows_ = 0;
};

// An input for each partition of the topic, in order. It connects, and waits for the topic.
std::vector<std::unique_ptr<Input>> open_bus(const BusAddress& address, const Table& table,
                                             bool stop_at_end);

}  // namespace hw::cli
