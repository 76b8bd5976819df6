#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bindings/connectors/bus/client.hpp"
#include "bindings/connectors/json/json_decoder.hpp"
#include "bindings/connectors/rows/cell_parser.hpp"
#include "bindings/connectors/rows/input.hpp"

namespace hw::connectors {

// One partition of a topic, whose messages are JSON rows.
class BusInput final : public Input {
 public:
  BusInput(std::unique_ptr<Consumer> consumer, const Table& table, const BusAddress& address,
           std::string name);

  State read(RowBatch& batch) override;
  int descriptor() const override { return consumer_->descriptor(); }
  const std::string& name() const override { return name_; }
  std::string kind() const override { return kind_; }

  // The offset or sequence number to go on from, after the last row that `read` gave. Nothing for
  // MQTT, which cannot replay.
  std::optional<std::uint64_t> position() const { return consumer_->position(); }
  // Only before the first `read`. Fails if the bus no longer has that position. MQTT cannot go
  // back, so there it only sets the number of the next row.
  void start_at(std::uint64_t position) { consumer_->start_at(position); }

  bool can_replay() const override { return position().has_value(); }
  Bookmark bookmark(const RowBatch& /*batch*/) const override {
    return {.offset = position().value_or(0), .parser = {0, decoder_.learnt()}};
  }
  void resume(const Bookmark& bookmark, RowBatch& batch) override {
    start_at(can_replay() ? bookmark.offset : bookmark.rows + 1);
    decoder_.recall(bookmark.parser.learnt);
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
  std::string kind_;
  std::string name_;
  std::vector<TopicColumn> topic_columns_;
  JsonDecoder decoder_;
  CellParser cells_;
  Message message_;
  std::uint64_t good_rows_ = 0;
};

}  // namespace hw::connectors
