// The table of text formats, and how one is chosen for a file.

#include <array>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/format/format.hpp"

namespace hw::connectors {

extern const TextFormat kCsv, kTsv, kJson;

namespace {

// A file that no format recognises is read as the first.
constexpr std::array kFormats{&kCsv, &kTsv, &kJson};

const TextFormat* format_by_extension(std::string_view path) {
  std::string name;
  for (const char byte : path) name += to_lower(byte);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  for (const TextFormat* format : kFormats) {
    for (const std::string_view extension : format->extensions) {
      if (name.ends_with(extension)) return format;
    }
  }
  return nullptr;
}

}  // namespace

std::string format_names() {
  std::string names;
  for (const TextFormat* format : kFormats) {
    if (!names.empty()) names += format == kFormats.back() ? " or " : ", ";
    names += format->name;
  }
  return names;
}

const TextFormat* format_named(std::string_view name) {
  for (const TextFormat* format : kFormats) {
    if (format->name == name) return format;
  }
  return nullptr;
}

const TextFormat* format_of(LineBuffer& text, const FileOptions& options) {
  while (!text.lines().empty() && trimmed(text.first_line()).empty()) text.skip_line();
  if (!options.format.empty()) {
    if (const TextFormat* format = format_named(options.format)) return format;
    refuse("the format must be {}; not {}", format_names(), excerpt(options.format));
  }
  if (const TextFormat* format = format_by_extension(text.name())) return format;
  const bool is_whole = !text.lines().empty() || text.exhausted();
  const std::string_view line = trimmed(text.first_line());
  for (const TextFormat* format : kFormats) {
    if (format->recognises != nullptr && format->recognises(line, is_whole)) return format;
  }
  return is_whole ? kFormats.front() : nullptr;
}

const TextFormat* format_of_growing(LineBuffer& text, const FileOptions& options) {
  const TextFormat* format = format_of(text, options);
  const bool is_whole = !text.lines().empty() || text.exhausted();
  const std::string_view line = trimmed(text.first_line());
  if (format != &kJson || line.starts_with('{')) return format;
  if (kJson.recognises(line, is_whole)) {
    refuse("{} is a JSON array, which cannot grow; --follow and --keep-open need JSON Lines",
           text.name());
  }
  return is_whole ? format : nullptr;
}

}  // namespace hw::connectors
