// A running query.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headwater/answers.hpp"
#include "headwater/base.hpp"
#include "headwater/checkpoint.hpp"
#include "headwater/feed.hpp"
#include "headwater/options.hpp"
#include "headwater/rows.hpp"

namespace headwater {

using Source = headwater_source;

// Some results of one view, borrowed until the next pull.
class Results : public detail::Borrowed<headwater_results> {
 public:
  using Borrowed::Borrowed;
  Stream view() const { return *(*this)->view; }
  std::size_t size() const { return (*this)->batch.row_count; }
  headwater_id id(std::size_t row) const {
    return {(*this)->view, (*this)->batch.numbers[row], 0, 0};
  }
  Time time(std::size_t row) const { return Time(Duration((*this)->times[row])); }
  Value at(std::size_t row, std::size_t column) const {
    return cell((*this)->batch.columns[column], row);
  }
  Value at(std::size_t row, std::string_view column) const {
    return at(row, view().index_of(column));
  }
  // The schema and the array become yours to release.
  void to_arrow(ArrowSchema& schema, ArrowArray& array) const {
    check(headwater_results_to_arrow(&**this, &schema, &array));
  }
};

class Pipeline {
 public:
  explicit Pipeline(std::string_view sql, const Options& options = {}, Feed* feed = nullptr) {
    headwater_pipeline* made = nullptr;
    check(headwater_pipeline_open(text(sql), options.get(), feed ? feed->get() : nullptr, &made));
    handle_.reset(made);
  }

  std::vector<Stream> streams() const {
    std::vector<Stream> all;
    while (const auto* stream = headwater_pipeline_stream(get(), all.size())) {
      all.emplace_back(*stream);
    }
    return all;
  }
  std::string_view table_option(std::string_view table, std::string_view name) const {
    headwater_text value{};
    check(headwater_pipeline_table_option(get(), text(table), text(name), &value));
    return view(value);
  }
  std::string_view plan() const { return view(headwater_pipeline_plan(get())); }
  // About SQL that runs but may not mean what it says. Borrowed from the pipeline.
  std::vector<std::string_view> warnings() const {
    std::vector<std::string_view> all;
    while (headwater_pipeline_warning(get(), all.size()).size != 0) {
      all.push_back(view(headwater_pipeline_warning(get(), all.size())));
    }
    return all;
  }

  Source open_source(std::string_view table, std::uint32_t partition = 0) {
    Source source = 0;
    check(headwater_pipeline_open_source(get(), text(table), partition, &source));
    return source;
  }

  // Returns how many rows were taken. If it is not all, pull and then offer the rest.
  [[nodiscard]] std::size_t push_batch(Source source, const headwater_batch& batch) {
    std::size_t taken = 0;
    check(headwater_pipeline_push(get(), source, &batch, &taken));
    return taken;
  }
  // The same, but the pipeline may keep the cells instead of a copy. They must not change while it
  // shares `owner`.
  [[nodiscard]] std::size_t push_batch(Source source, const headwater_batch& batch,
                                       std::shared_ptr<const void> owner) {
    using Share = std::shared_ptr<const void>;
    const headwater_owner share{sizeof share,
                                reinterpret_cast<std::uintptr_t>(new Share(std::move(owner))),
                                &detail::delete_context<Share>};
    std::size_t taken = 0;
    check(headwater_pipeline_push_owned(get(), source, &batch, &share, &taken));
    return taken;
  }
  [[nodiscard]] std::size_t push_arrow(Source source, const ArrowSchema& schema,
                                       const ArrowArray& array) {
    std::size_t taken = 0;
    check(headwater_pipeline_push_arrow(get(), source, &schema, &array, &taken));
    return taken;
  }
  void push(Source source, std::span<const Value> row) {
    row_.clear();
    for (const Value& value : row) row_.push_back(*value);
    check(headwater_pipeline_push_row(get(), source, row_.data(), row_.size()));
  }
  void push(Source source, std::initializer_list<Value> row) {
    push(source, std::span(row.begin(), row.size()));
  }
  void push_malformed(Source source, std::string_view message,
                      std::optional<std::uint64_t> number = {}) {
    check(headwater_pipeline_push_malformed(get(), source, number ? &*number : nullptr,
                                            text(message)));
  }

  void advance(Source source, Time watermark) {
    check(headwater_pipeline_advance(get(), source, watermark.time_since_epoch().count()));
  }
  void idle(Source source) { check(headwater_pipeline_idle(get(), source)); }
  void close_source(Source source) { check(headwater_pipeline_close_source(get(), source)); }
  void finish() { check(headwater_pipeline_finish(get())); }

  // Runs the timers, and returns the time until the next, or kForever.
  Duration poll() {
    std::int64_t wait = 0;
    check(headwater_pipeline_poll(get(), &wait));
    return Duration(wait);
  }
  void set_clock(Time now) {
    check(headwater_pipeline_set_clock(get(), now.time_since_epoch().count()));
  }

  std::optional<Results> pull() {
    const headwater_results* results = nullptr;
    check(headwater_pipeline_pull(get(), &results));
    return results == nullptr ? std::nullopt : std::optional<Results>(*results);
  }
  // Explains one row of the results that were pulled last.
  Explanation why(std::size_t row) {
    headwater_explanation* made = nullptr;
    check(headwater_pipeline_why(get(), row, &made));
    return Explanation(made);
  }
  // Explains `count` rows at once. The schema and the array become yours to release.
  void why_arrow(std::size_t first_row, std::size_t count, ArrowSchema& schema, ArrowArray& array) {
    check(headwater_pipeline_why_arrow(get(), first_row, count, &schema, &array));
  }
  // Borrowed until the next such call.
  std::span<const headwater_rejection> pull_rejections() {
    const headwater_rejection* rejections = nullptr;
    std::size_t count = 0;
    check(headwater_pipeline_pull_rejections(get(), &rejections, &count));
    return {rejections, count};
  }
  // The cells of one of those, if it has any. Borrowed until the next such call or pull.
  std::optional<Row> rejected_row(std::size_t index) {
    const headwater_row* row = nullptr;
    check(headwater_pipeline_rejected_row(get(), index, &row));
    return row == nullptr ? std::nullopt : std::optional(Row(row));
  }

  // Asks why `view` gets no row that passes the condition, of the rows from now on.
  void watch(std::string_view view, std::string_view condition, const Options& options = {}) {
    check(headwater_pipeline_watch(get(), text(view), text(condition), options.get()));
  }
  // What has become of candidates since the last call, and what is waiting or absent now.
  Findings why_not() {
    headwater_findings* made = nullptr;
    check(headwater_pipeline_why_not(get(), &made));
    return Findings(made);
  }

  // Of the whole if `stream` is empty.
  std::int64_t stat(std::string_view stream, headwater_stat stat) const {
    std::int64_t value = 0;
    check(headwater_pipeline_stat(get(), text(stream), stat, &value));
    return value;
  }

  struct OldestInput {
    headwater_id id;
    Time time;
  };
  std::optional<OldestInput> oldest_input(std::string_view stream) {
    headwater_id id{};
    std::int64_t time = 0;
    check(headwater_pipeline_oldest_input(get(), text(stream), &id, &time));
    if (id.stream == nullptr) return std::nullopt;
    return OldestInput{id, Time(Duration(time))};
  }

  // Nothing until a restored pipeline has caught up with its journal.
  std::optional<Checkpoint> save(std::string_view positions = {}) {
    headwater_checkpoint* made = nullptr;
    check(headwater_pipeline_save(get(), text(positions), &made));
    return made == nullptr ? std::nullopt : std::optional(Checkpoint(made));
  }
  // Returns the positions, borrowed from the pipeline.
  std::string_view restore(std::string_view checkpoint) {
    headwater_text positions{};
    check(headwater_pipeline_restore(get(), text(checkpoint), &positions));
    return view(positions);
  }
  // Returns the last row number that the source had used.
  std::uint64_t skip(Source source) {
    std::uint64_t last_number = 0;
    check(headwater_pipeline_skip(get(), source, &last_number));
    return last_number;
  }

  headwater_pipeline* get() const { return handle_.get(); }

 private:
  detail::Owned<headwater_pipeline, headwater_pipeline_free> handle_;
  std::vector<headwater_value> row_;
};

}  // namespace headwater
