#include "forward/journal/figures_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "forward/system/system.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/words.hpp"

namespace hw {
namespace {

constexpr CheckpointHeader kHeader{"HWFIGURE", 1};
constexpr off_t kLargestFile = off_t{16} << 20;

// Retention deletes the files whose names start with the run and a dash.
std::string path_of(const std::string& directory, const RunId& run) {
  return fmt::format("{}/{}-latest.figures", directory, run.hex());
}

Buffer<char> encode(const Figures& figures) {
  WordWriter writer;
  kHeader.begin(writer);
  writer(figures.by_stream.size());
  for (const auto& [stream, own] : figures.by_stream) {
    writer(stream, own.size());
    for (const auto& [stat, value] : own) writer(stat, value);
  }
  return CheckpointHeader::finish(writer);
}

Figures decode(std::string_view bytes) {
  WordReader reader(bytes);
  kHeader.read(bytes, reader);
  Figures figures;
  for (std::size_t streams = reader.entries(); streams > 0; --streams) {
    auto& own = figures.by_stream[std::string(reader.bytes())];
    for (std::size_t count = reader.entries(); count > 0; --count) {
      const auto stat = static_cast<Stat>(reader.word());
      own[stat] = reader.word();
    }
  }
  return figures;
}

}  // namespace

std::optional<Figures> load_figures(const std::string& directory, const RunId& run) {
  const Descriptor file(open(path_of(directory, run).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0 || status.st_size > kLargestFile) {
    return std::nullopt;
  }
  std::string bytes(status.st_size, '\0');
  if (read(file.get(), bytes.data(), bytes.size()) != status.st_size) return std::nullopt;
  try {
    return decode(bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool save_figures(const std::string& directory, const RunId& run, Figures figures) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  figures.by_stream[""][Stat::noted_at] =
      std::chrono::duration_cast<std::chrono::microseconds>(now).count();
  const Buffer<char> bytes = encode(figures);
  const std::string path = path_of(directory, run);
  const std::string draft = path + ".partial";
  unlink(draft.c_str());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file && std::cmp_equal(write(file.get(), bytes.data(), bytes.size()), bytes.size()) &&
      std::rename(draft.c_str(), path.c_str()) == 0) {
    return true;
  }
  unlink(draft.c_str());
  return false;
}

}  // namespace hw
