#include "bindings/cli/investigate/result_printer.hpp"

#include <algorithm>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"

namespace hw::cli {

void ResultPrinter::survey(headwater::Cursor cursor) {
  for (const headwater_stream* last = nullptr;;) {
    try {
      const auto result = cursor.next();
      if (!result) break;
      if (std::exchange(last, (*result)->id.stream) == (*result)->id.stream) continue;
      if (versions_.count() == 0) view_ = result->stream().name();
      if (view_ != result->stream().name()) break;  // which printing will refuse
      versions_.add(result->stream());
    } catch (const headwater::Error& error) {
      // The cursor that is printed reports what is lost.
      if (error.code() != HEADWATER_CORRUPT && error.code() != HEADWATER_NOT_FOUND) throw;
    }
  }
  if (versions_.count() > 1) widen_header();
}

// A column whose type changed comes twice, the second time with an underscore.
void ResultPrinter::widen_header() {
  columns_ = versions_.columns();
  names_.reserve(columns_.size());
  for (headwater_field& column : columns_) {
    std::string name(headwater::view(column.name));
    while (std::ranges::count(names_, name) > 0) name += '_';
    column.name = headwater::text(names_.emplace_back(std::move(name)));
  }
  wide_ = {headwater::text(view_), columns_.data(), columns_.size(), HEADWATER_OUTPUT, -1};
}

void ResultPrinter::print(headwater::Row result, headwater::Cursor& cursor) {
  if (columns_.empty() || result.stream().name() != view_) {
    printer_.expect(result.stream(), is_explained_);
    return is_explained_ ? printer_.print_why(cursor) : printer_.print(result);
  }
  printer_.expect(wide_, is_explained_);
  if (!is_explained_) return printer_.print(headwater::Row(widened(result)));
  const headwater::Explanation why = cursor.why();
  const headwater_row row = widened(why.result());
  headwater_explanation copy = *why;
  copy.result = &row;
  printer_.print(headwater::ExplanationView(copy));
}

headwater_row ResultPrinter::widened(headwater::Row result) {
  const std::vector<std::size_t>& places = versions_.add(result.stream()).places;
  if (versions_.columns().size() > columns_.size()) {
    fail("{} gained columns while it was being printed; ask again", view_);
  }
  cells_.assign(columns_.size(), *headwater::Value());
  for (std::size_t i = 0; i < places.size(); ++i) cells_[places[i]] = result->values[i];
  headwater_row row = *result;
  row.id.stream = &wide_;
  row.values = cells_.data();
  return row;
}

}  // namespace hw::cli
