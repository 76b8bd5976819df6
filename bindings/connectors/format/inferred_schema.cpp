#include "bindings/connectors/format/inferred_schema.hpp"

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/connectors/format/format.hpp"

namespace hw::connectors {

InferredSchema infer_schema(const std::string& path, const FileOptions& options) {
  TextFile text(path, options.encoding);
  const TextFormat* format = nullptr;
  while ((format = format_of(text, options)) == nullptr) read_more(text);
  InferredSchema schema = format->infer_schema(text, options);
  if (schema.columns.empty()) fail("{} has no header or row to describe", text.name());
  return schema;
}

bool read_more(TextFile& text) {
  if (text.exhausted()) return false;
  const int descriptor = text.file().descriptor();
  while (!text.fill()) wait_for({&descriptor, 1}, std::chrono::microseconds(-1));
  return true;
}

bool has_line(TextFile& text) {
  while (text.lines().empty() && read_more(text)) continue;
  if (text.lines().empty() && !text.ended()) fail_as_overlong(text);
  return !text.lines().empty();
}

}  // namespace hw::connectors
