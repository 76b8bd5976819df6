#include "bindings/connectors/bus/latest_values.hpp"

#include <map>
#include <sstream>
#include <unordered_map>
#include <utility>

namespace hw::connectors {
namespace {

class LatestValues final : public Consumer {
 public:
  explicit LatestValues(std::unique_ptr<Consumer> consumer)
      : consumer_(std::move(consumer)), position_(consumer_->position().value_or(0)) {}

  State next(Message& message) override {
    while (!has_all_) {
      const State state = consumer_->next(message);
      if (state == State::quiet || state == State::behind) return State::behind;
      has_all_ = state == State::ended || (end_ && message.number >= *end_);
      if (!has_all_) add(std::exchange(message, {}));
    }
    if (latest_.empty()) return State::ended;
    if (!end_) end_ = consumer_->position();
    message = std::move(latest_.extract(latest_.begin()).mapped());
    position_ = message.number + 1;
    return State::message;
  }

  int descriptor() const override { return consumer_->descriptor(); }
  BusStatus status() const override { return consumer_->status(); }
  std::optional<std::uint64_t> position() const override { return position_; }
  int partition() const override { return consumer_->partition(); }

  // Once a value has been given, a resumed run must stop where this one did, or it might give a
  // second value for the same key.
  std::string identity() const override { return end_ ? "until " + std::to_string(*end_) : ""; }
  void start_at(std::uint64_t position, const std::string& identity) override {
    std::istringstream words(identity);
    std::string word;
    if (std::uint64_t end = 0; words >> word >> end && word == "until") end_ = end;
    consumer_->start_at(position_ = position, {});
  }

 private:
  void add(Message message) {
    if (message.key) {
      const auto [entry, is_new] = numbers_.try_emplace(*message.key, message.number);
      if (!is_new) latest_.erase(std::exchange(entry->second, message.number));
      if (message.is_tombstone) numbers_.erase(entry);
    }
    if (!message.is_tombstone) latest_.try_emplace(message.number, std::move(message));
  }

  std::unique_ptr<Consumer> consumer_;
  std::uint64_t position_;
  std::optional<std::uint64_t> end_;
  bool has_all_ = false;
  std::unordered_map<std::string, std::uint64_t> numbers_;  // by key
  std::map<std::uint64_t, Message> latest_;                 // by number
};

}  // namespace

std::unique_ptr<Consumer> latest_values(std::unique_ptr<Consumer> consumer) {
  return std::make_unique<LatestValues>(std::move(consumer));
}

}  // namespace hw::connectors
