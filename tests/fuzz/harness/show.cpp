#include "tests/fuzz/harness/show.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8/core.h>

#include "tests/fuzz/harness/target.hpp"

namespace hw::fuzz {
namespace {

using headwater::Row;
using headwater::Rows;
using headwater::view;

// An error uses up at least a frame, and no input has so many.
constexpr int kMostErrors = 10'000;

bool is_among(const headwater_row* row, const headwater_row* first, const headwater_row* end) {
  return !std::less<>()(row, first) && std::less<>()(row, end);
}

}  // namespace

void require_utf8(std::string_view text) {
  require(utf8::is_valid(text.begin(), text.end()), "text is UTF-8");
}

std::string show(const headwater_value& value) {
  switch (value.type) {
    case HEADWATER_NULL:
      return "null";
    case HEADWATER_DOUBLE:
      return fmt::format("{}", value.real);
    case HEADWATER_BOOLEAN:
    case HEADWATER_BIGINT:
    case HEADWATER_TIMESTAMP:
      return std::to_string(value.integer);
    default:
      return std::string("'").append(view(value.text));
  }
}

std::string show(Row row) {
  require_utf8(row.stream().name());
  std::string text = fmt::format("{}@{}", row.id(), row->time);
  for (std::size_t column = 0; column < row.values().size(); ++column) {
    const headwater::Value value = row.values()[column];
    require(value.is_null() || value.type() == row.stream().columns()[column].type,
            "a cell has its column's type");
    if (value.type() == HEADWATER_TEXT) require_utf8(value.string());
    text.append(1, '|').append(show(*value));
  }
  return text;
}

std::string show(const headwater_explanation& explanation) {
  const headwater_row* steps_end = explanation.steps + explanation.step_count;
  const headwater_row* inputs_end = explanation.inputs + explanation.input_count;
  std::string text;
  const auto add = [&](Row row, const headwater_row* possible_parents) {
    text += show(row) + " <-";
    for (const Row parent : row.parents()) {
      require(is_among(&*parent, possible_parents, steps_end) ||
                  is_among(&*parent, explanation.inputs, inputs_end),
              "a parent is a later step or an input of the same explanation");
      text += ' ' + parent.id();
    }
    text += "; ";
  };
  add(*explanation.result, explanation.steps);
  for (const Row step : Rows(explanation.steps, explanation.step_count)) add(step, &*step + 1);
  for (const Row input : Rows(explanation.inputs, explanation.input_count)) add(input, steps_end);
  return text;
}

headwater_code Audience::listen() {
  headwater_code last = 0;
  const auto read_on = [&] {
    for (auto events = reader_.next({}); !events.empty(); events = reader_.next({})) {
      for (const headwater::Event event : events) hear(event);
    }
  };
  for (int errors = 0; const headwater_code code = attempt(read_on); ++errors) {
    last = code;
    if (code != HEADWATER_CORRUPT) break;
    require(errors < kMostErrors, "a reader gets past damage");
  }
  return last;
}

void Audience::hear(headwater::Event event) {
  if (event.kind() == HEADWATER_EVENT_SNAPSHOT) announced_.clear();
  for (const Row row : event.rows()) {
    show(row);
    if (event.kind() != HEADWATER_EVENT_EXPIRED) announced_.insert(row.id());
  }
  if (event.kind() == HEADWATER_EVENT_STREAM) {
    for (const headwater_field& field : event.stream().columns()) require_utf8(view(field.name));
  }
  if (event.kind() != HEADWATER_EVENT_RESULT) return;
  show(*event->explanation);
  for (const Row input : event.explanation().inputs()) {
    require(announced_.contains(input.id()), "a result's inputs have been given");
  }
}

}  // namespace hw::fuzz
