#include "bindings/connectors/json/json_decoder.hpp"

#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {

void JsonDecoder::decode_familiar(LineBuffer& text, RowBatch& batch) {
  const char* const start = text.unread().begin();
  const char* at = start;
  std::uint64_t line = text.line();
  // Rows on consecutive lines are kept together.
  std::uint64_t first_line = line;
  std::size_t count = 0;
  for (std::size_t room = batch.room(); room > 0; --room, ++count) {
    const auto [shape, end] = shapes_.match(at);
    // What else may follow a row is for the splitter to judge.
    if (shape == nullptr || !(is_line_end(*end) || *end == ',' || *end == '{') ||
        static_cast<std::size_t>(end - at) > kMostRowBytes) {
      break;
    }
    if (line != first_line + count) {
      batch.keep(std::exchange(count, 0), batch.next_number(), first_line);
      first_line = line;
    }
    if (!shape->convert(cells_, batch, batch.size() + count)) break;
    line += shape->line_ends();
    at = *end == ',' ? end + 1 : end;
    if (is_line_end(*at)) {
      at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
      ++line;
    }
    while (*at == ' ') ++at;
  }
  batch.keep(count, batch.next_number(), first_line);
  text.consume(at - start, line - text.line());
}

std::vector<std::string> JsonDecoder::unseen_columns() const {
  std::vector<std::string> names;
  for (std::size_t column = 0; column < fields_.size(); ++column) {
    if (!fields_[column].was_seen()) names.push_back(cells_.table().columns[column].name);
  }
  return names;
}

void JsonDecoder::recall(std::string_view learnt) {
  learnt = cells_.recall(learnt);
  for (JsonField& field : fields_) field.recall(learnt);
  note_keys();
}

// A shape holds the choices of keys that were made for it, which may now be others.
void JsonDecoder::note_keys() {
  shapes_.clear();
  learnt_keys_.clear();
  for (const JsonField& field : fields_) field.save(learnt_keys_);
}

}  // namespace hw::connectors
