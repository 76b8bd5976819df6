#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bindings/connectors/bus/client.hpp"
#include "bindings/connectors/bus/message_fields.hpp"
#include "bindings/connectors/bus/schema_registry.hpp"
#include "bindings/connectors/json/json_decoder.hpp"
#include "bindings/connectors/rows/input.hpp"

namespace hw::connectors {

// What the partitions of a topic have in common.
struct BusSource {
  Table table;
  BusAddress address;
  std::optional<std::int64_t> stop_time;
  std::unique_ptr<SchemaRegistry> registry{};  // may be null

  // So that each thing is said once for the topic.
  std::set<std::string> unseen_columns{};
  std::uint64_t tombstones = 0;
};

// One partition of a topic, whose messages hold rows.
class BusInput final : public Input {
 public:
  BusInput(std::unique_ptr<Consumer> consumer, std::shared_ptr<BusSource> source,
           bool has_siblings);
  ~BusInput() override;

  State read(RowBatch& batch) override;
  int descriptor() const override;
  const std::string& name() const override { return name_; }
  std::string kind() const override;
  std::optional<BusStatus> bus_status() const override { return consumer_->status(); }

  bool can_replay() const override { return can_replay_; }
  Bookmark bookmark(const RowBatch& batch) const override;
  void resume(const Bookmark& bookmark, RowBatch& batch) override;
  void commit(const Bookmark& bookmark) override { consumer_->commit(bookmark.offset); }
  std::vector<std::unique_ptr<Input>> take_new_partitions() override;

 private:
  // How far `message_` has got.
  enum class Stage : std::uint8_t { done, framed, whole, split };

  State advance(RowBatch& batch);
  State take_message();
  State unframe(RowBatch& batch);
  void add_whole(RowBatch& batch);
  void add_next_row(RowBatch& batch);
  void add_row(std::string_view text, std::optional<Problem> problem, RowBatch& batch);
  void finish_message();
  void report_unseen_columns();

  std::unique_ptr<Consumer> consumer_;
  std::shared_ptr<BusSource> source_;
  std::string name_;
  bool can_replay_;
  MessageFields fields_;
  JsonDecoder decoder_;

  Message message_;
  Stage stage_ = Stage::done;
  std::string_view value_;  // these two without their framing
  std::string_view key_;
  std::string decoded_value_;
  std::string decoded_key_;
  std::vector<std::string_view> rows_;
  std::uint64_t rows_given_ = 0;  // of the message, or after a restart of the one to come
  std::uint64_t resumed_at_ = 0;

  std::uint64_t good_rows_ = 0;
  std::uint64_t last_number_ = 0;  // on a bus that has no numbers of its own
};

}  // namespace hw::connectors
