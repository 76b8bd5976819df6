#include "bindings/cli/run/rejects_file.hpp"

#include <algorithm>
#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

// Leaves out where the row came from and its cells, which a replay may not know.
std::size_t identity_of(std::string_view line) {
  const std::size_t end =
      std::min({line.find(",\"file\":"), line.find(",\"row\":"), line.size() - 1});
  return std::hash<std::string_view>()(line.substr(0, end));
}

// Gives `use` each whole line from `offset` on, without its end.
void for_each_line(const OutputFile& file, std::uint64_t offset,
                   const std::function<void(std::string_view)>& use) {
  constexpr std::size_t kChunkBytes = 1 << 20;
  std::string text;
  for (std::string chunk; !(chunk = file.read_at(offset, kChunkBytes)).empty();) {
    offset += chunk.size();
    text += chunk;
    std::size_t start = 0;
    for (std::size_t end = 0; (end = text.find('\n', start)) != std::string::npos;
         start = end + 1) {
      use(std::string_view(text).substr(start, end - start));
    }
    text.erase(0, start);
  }
}

}  // namespace

RejectsFile::RejectsFile(const std::string& path, bool syncs_each_flush)
    : file_(path, "rejects"), syncs_each_flush_(syncs_each_flush) {}

void RejectsFile::start() {
  if (!file_.is_stream()) file_.truncate();
}

void RejectsFile::resume(std::span<const OutputMark> marks, bool rows_were_lost) {
  if (file_.is_stream()) return;
  const std::optional<OutputMark> mark = file_.find_mark(marks);
  is_exact_ = mark && mark->extra == 0 && !rows_were_lost;
  resumed_from_ = mark.value_or(file_.mark_at(0));
  remove_broken_line();
}

// Text that no run wrote is kept, and given the end that it lacks.
void RejectsFile::remove_broken_line() {
  constexpr std::string_view kStart = "{\"id\":";
  const std::uint64_t whole = file_.whole_size();
  const bool is_ours = kStart.starts_with(file_.read_at(whole, kStart.size()));
  file_.seek(is_ours ? whole : file_.size());
  if (!is_ours) file_.write(&Output::end_line);
  file_.truncate();
}

void RejectsFile::rejoin(std::uint64_t given) {
  const OutputMark mark = *std::exchange(resumed_from_, std::nullopt);
  std::uint64_t end = mark.size;
  std::uint64_t written = mark.count;
  for_each_line(file_, mark.size, [&](std::string_view line) {
    if (written < given) {
      ++written;
      end += line.size() + 1;
    } else {
      extra_lines_.emplace(identity_of(line), is_exact_ ? line : "");
    }
  });
  count_ = given;
  if (!is_exact_) return;
  if (written < given) {
    say(fmt::format("{} lacks {} from before the restart", name(),
                    counted(given - written, "rejected row")));
  }
  file_.seek(end);
  file_.truncate();
}

void RejectsFile::add(std::string_view line, bool may_be_repeated) {
  ++count_;
  std::string earlier;
  if (!extra_lines_.empty() && may_be_repeated) {
    if (auto repeated = extra_lines_.extract(identity_of(line))) {
      if (!is_exact_) return;
      earlier = std::move(repeated.mapped());
    }
  }
  file_.write([&](Output& output) {
    output.text() += earlier.size() > line.size() ? earlier : line;  // whichever says more
    output.end_line();
  });
  has_unsynced_lines_ = true;
}

void RejectsFile::flush() {
  file_.flush();
  if (syncs_each_flush_ && !file_.is_stream() && std::exchange(has_unsynced_lines_, false)) {
    file_.sync();
  }
}

std::optional<OutputMark> RejectsFile::sync() {
  if (file_.is_stream()) return std::nullopt;
  file_.sync();
  OutputMark mark = resumed_from_.value_or(file_.mark_at(file_.size()));
  if (resumed_from_) {
    mark.extra = is_exact_ ? 0 : 1;
  } else {
    mark.count = count_;
  }
  return mark;
}

}  // namespace hw::cli
